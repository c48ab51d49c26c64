"""Syndrome coding of digits into whole numbers. Knows nothing of images."""
