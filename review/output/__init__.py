"""A review as terminal lines, JSON, a claim file or a page."""
