"""The probing paper: a masked language model reads each pair of texts."""
