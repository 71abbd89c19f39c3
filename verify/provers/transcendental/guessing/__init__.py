"""The choice of rules, points and bounds."""
