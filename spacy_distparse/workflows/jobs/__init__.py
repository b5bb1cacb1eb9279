"""Running one function over many jobs, on a process pool or Ray."""

from ...moves import moved_names

__getattr__ = moved_names(__name__)
