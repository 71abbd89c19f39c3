"""The examples in the source's docstrings, run as written."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [*ROOT.glob("*.py"), *(file for init in ROOT.glob("*/__init__.py") for file in init.parent.rglob("*.py"))]


def prompts_in(file):
    return len(re.findall(r'^\s*(?:r?""")?>>> ', file.read_text(encoding="utf-8"), re.MULTILINE))


def module_name(file):
    return ".".join(["lemmata", *file.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")


@pytest.mark.parametrize("file", sorted(filter(prompts_in, SOURCES)), ids=module_name)
def test_every_example_runs_and_is_right(file):
    results = doctest.testmod(import_module(module_name(file)), verbose=False)
    assert (results.failed, results.attempted) == (0, prompts_in(file))  # doctest overlooks nested functions
