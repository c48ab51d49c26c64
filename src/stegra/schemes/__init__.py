"""How a secret travels."""
