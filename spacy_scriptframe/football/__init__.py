"""What is particular to football, and so is no part of the components."""
