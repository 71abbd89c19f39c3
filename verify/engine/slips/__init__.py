"""Finding the slip: one small edit that turns a refuted statement into a proved one."""
