"""Packed words in, arrays out: segmentation, batching and decoding."""
