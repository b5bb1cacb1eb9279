"""The arc_filter component."""
