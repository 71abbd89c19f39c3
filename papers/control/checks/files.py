"""Where the claim files are."""

from pathlib import Path

from ....spec.language.text.loader import BUILT_IN_FOLDER


def claim_file(name: str) -> Path:
    return BUILT_IN_FOLDER / "control" / f"{name}.claims.toml"
