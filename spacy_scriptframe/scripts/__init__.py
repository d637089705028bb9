"""The `script_inducer` component, its three kinds of network, and typical scripts."""
