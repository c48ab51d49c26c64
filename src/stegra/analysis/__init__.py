"""Quality, detectability and the reports on both."""
