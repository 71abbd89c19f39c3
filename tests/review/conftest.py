import pytest
from small_papers import shown, steps_in


@pytest.fixture
def write(tmp_path):
    def write(text, name="paper.tex"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    return lambda text, name="paper.tex": [shown(step) for step in steps_in(write(text, name))]
