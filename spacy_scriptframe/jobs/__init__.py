"""Parse a stream of documents into an output: what the commands and Spark share."""
