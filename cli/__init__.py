"""The `lemmata` command: one module per subcommand."""
