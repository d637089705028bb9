"""The network that finds passages, and their main events, among a Doc's frames."""
