"""What is claimed: the claim language and the built-in claim files."""
