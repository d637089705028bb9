"""The fetcher, and one reader for each outside format."""
