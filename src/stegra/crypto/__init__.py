"""Passphrases, keys, recipients, sealing and keystreams."""
