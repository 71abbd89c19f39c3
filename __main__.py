"""`python -m lemmata`."""

from lemmata.cli.main import main

if __name__ == "__main__":
    main()
