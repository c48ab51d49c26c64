"""The verbs of the Python interface, and their forms for folders."""
