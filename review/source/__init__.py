"""From LaTeX or Markdown files to passages of prose and mathematics. Nothing in a file is executed."""
