"""Passphrases, keys, sealing and keystreams."""
