"""What a file says about its picture, and how to remove it."""
