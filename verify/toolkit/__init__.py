"""What the provers share. None of it is trusted."""
