"""Running the real command in a scratch project."""

import os
import subprocess
import sys


def lemmata(*arguments, cwd, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    command = [sys.executable, "-m", "lemmata", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env={**inherited, **environment}, capture_output=True, text=True, timeout=300
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def claim_table(name, show, extra=""):
    return f'[[claim]]\nid = "{name}"\nvars = {{ x = "real" }}\nshow = "{show}"\n{extra}\n'
