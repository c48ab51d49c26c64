"""What it costs to change each number of a carrier: one method a file."""
