"""The tiled scheme: one faint pattern, repeated over the picture. A reader finds its scale, angle and position."""
