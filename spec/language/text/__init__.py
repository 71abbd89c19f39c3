"""From a claim file's text to typed terms."""
