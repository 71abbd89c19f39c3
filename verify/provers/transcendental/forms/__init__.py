"""Normal forms of elementary functions, and where they are valid."""
