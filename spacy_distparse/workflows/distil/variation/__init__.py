"""Labelled English with other names, dates and drugs in it, for what a teacher seldom sees."""
