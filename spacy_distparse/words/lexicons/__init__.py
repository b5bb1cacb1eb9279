"""Public full-form word lists, read into UD's tags and features."""
