"""From a goal about folds, entries, powers and factorials at neighbouring places to a goal about plain numbers."""
