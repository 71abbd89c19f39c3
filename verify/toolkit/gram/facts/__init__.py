"""What a goal's assumptions say at the points that occur in it."""
