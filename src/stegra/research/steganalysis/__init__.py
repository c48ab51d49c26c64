"""Trained detectors."""
