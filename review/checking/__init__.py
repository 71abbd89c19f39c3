"""Posing each step to the engine as claims, and naming its status from the verdicts."""
