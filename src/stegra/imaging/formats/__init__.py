"""File bytes to whole numbers and back, with every other byte kept."""
