"""What `spacy train` needs beyond the component, and the steps around it."""
