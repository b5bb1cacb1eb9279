"""Ranking doubtful arcs for people who build treebanks."""
