"""The schemes that hide a picture."""
