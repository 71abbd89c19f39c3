"""Recurrent PPO agents and the partially observable tasks of section 7.1."""
