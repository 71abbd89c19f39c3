"""What pytest loads wherever lemmata is installed. The hooks need pytest 7, and must not stop an older one."""

import pytest

pytest_plugins = ["lemmata.cli.pytest_hooks"] if hasattr(pytest, "StashKey") else []
