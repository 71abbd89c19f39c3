"""Searches the whole built-in suite afresh against its lock, and stores the certificates of the slow claims for CI."""

import json
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from lemmata.base.files import write_atomically

HERE = Path(__file__).resolve().parent
SLOW_SECONDS = 0.6


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    with TemporaryDirectory() as folder:
        options = ["--json", "--locked", "--lock", str(HERE.parent / "lemmata.lock"), "--certificates", folder]
        run = subprocess.run([sys.executable, "-m", "lemmata", "check", *options], stdout=subprocess.PIPE, cwd=folder)
        if run.returncode:
            sys.exit("Nothing was stored, since `lemmata check --locked --no-cache` fails.")
        slow = tuple(f"{x['id']}-" for x in json.loads(run.stdout)["results"] if x["seconds"] > SLOW_SECONDS)
        content = BytesIO()
        with tarfile.open(fileobj=content, mode="w:xz") as archive:
            for path in sorted(Path(folder).glob("*.json")):
                if path.name.startswith(slow):
                    archive.add(path, path.name, filter=without_owner)
    write_atomically(HERE / "certificates.tar.xz", content.getvalue())


if __name__ == "__main__":
    main()
