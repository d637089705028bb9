"""The frame tagger: component, network, loss, decoding and scorer."""
