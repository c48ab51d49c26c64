"""The training commands. Their settings import nothing heavy."""
