"""Image files, the pictures that they show, the DCT and metrics."""
