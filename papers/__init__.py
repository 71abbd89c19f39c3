"""The papers' checks that need Python, and their experiments."""
