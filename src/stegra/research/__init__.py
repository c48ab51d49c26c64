"""Evaluation, steganalysis, training and figures."""
