"""The learned methods as they run when hiding: features, a NumPy forward pass, and the plans that follow."""
