"""spaCy components, Thinc adapters and corpus readers."""
