"""Syndrome coding of digits into whole numbers, and error correction. Knows nothing of images."""
