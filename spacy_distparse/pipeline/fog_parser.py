"""The fog_parser component."""
