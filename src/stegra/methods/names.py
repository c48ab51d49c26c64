"""The names in `stegra.methods`, apart from it so that `--help` can list them without importing NumPy."""

METHODS = ("learned", "ppo", "hill", "s-uniward", "j-uniward", "uerd", "si-uniward", "raster")
LEARNED = ("learned", "ppo")
PICTURE_METHODS = ("coded", "stegot")
