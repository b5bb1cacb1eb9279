"""The vote format and the consensus tree."""
