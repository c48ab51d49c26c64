"""The names in `stegra.methods`, apart from it so that `--help` can list them without importing NumPy."""

METHODS = ("hill", "s-uniward", "j-uniward", "uerd", "si-uniward", "raster")
