"""From Docs to arrays and back."""
