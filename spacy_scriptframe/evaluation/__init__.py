"""The measures, and the pages that report them."""
