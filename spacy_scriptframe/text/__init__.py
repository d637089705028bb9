"""From a string to the stretches of words that the network reads."""
