"""Running checks side by side, in worker processes that can be killed."""
