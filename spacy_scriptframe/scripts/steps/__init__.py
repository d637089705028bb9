"""The default network for a given main event: each text is encoded once."""
