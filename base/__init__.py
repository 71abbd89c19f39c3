"""What every layer shares: input errors, safe file access and terminal output."""
