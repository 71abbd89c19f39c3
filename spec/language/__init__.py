"""The claim language: syntax, types and exact meaning."""
