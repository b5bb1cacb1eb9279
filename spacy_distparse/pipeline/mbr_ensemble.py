"""The mbr_ensemble component."""
