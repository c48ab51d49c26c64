"""evaluate: embed for real, extract and attack. `findings` holds what was measured, and the reports present it."""
