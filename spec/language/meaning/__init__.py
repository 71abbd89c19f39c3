"""What a term comes to at a point, exactly. Every witness is replayed here."""
