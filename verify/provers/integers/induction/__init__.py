"""Induction. `principle` is the rule that is trusted; the other modules only guess what to apply it to."""
