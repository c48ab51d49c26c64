"""Plumbing that knows nothing of images: compiling, executors, safe output, checkpoints and tables."""
