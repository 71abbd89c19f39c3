"""What a check comes to, and the checks that are written in Python."""
