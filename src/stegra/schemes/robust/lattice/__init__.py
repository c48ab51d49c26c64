"""The lattice scheme: a message in the cosine transform of the whole picture. It does not survive a crop."""
