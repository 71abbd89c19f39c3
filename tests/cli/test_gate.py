import json
import shutil

import pytest
from command import claim_table, lemmata

CLAIMS = """[let]
"f(t)" = "t**2 + 1"
unused = "3"

[[claim]]
id = "first"
vars = { x = "real" }
assume = ["x > 1"]
show = "f(x) > x"

""" + claim_table("second", "x > 0", 'expect = "false"')


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    (folder / "a.claims.toml").write_text(CLAIMS)
    (folder / "b.claims.toml").write_text(claim_table("third", "x**2 >= 0"))
    assert lemmata("lock", ".", cwd=folder).returncode == 0
    return folder


@pytest.fixture
def project(locked, tmp_path):
    return shutil.copytree(locked, tmp_path / "moved")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def gate(project, *arguments):
    return lemmata("check", *(arguments or ["."]), "--locked", cwd=project)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('id = "first"', 'id = "other"', ["first is gone"]),
        ("f(x) > x", "f(x) >= x", ["its statement", "- show: f(x) > x", "+ show: f(x) >= x"]),
        ("x > 1", "x > 2", ["its assumptions", "+ assume: x > 2"]),
        ("t**2 + 1", "t**2 + 2", ["a definition", "+ let: f(t) = t**2 + 2"]),
        ('x = "real"', 'x = "int"', ["its variables", "+ vars: x: int"]),
    ],
)
def test_a_changed_claim_fails_and_shows_the_change(project, old, new, words):
    edit(project / "a.claims.toml", old, new)
    done = gate(project)
    assert done.returncode == 1
    assert all(word in done.stdout for word in words), done.stdout


def test_layout_changes_neither_the_gate_nor_the_lock(project):
    before = (project / "lemmata.lock").read_bytes()
    edit(project / "a.claims.toml", '"f(x) > x"', '"( f( (x) ) )>x" # why\ntitle = "New"')
    edit(project / "a.claims.toml", '"f(t)" = "t**2 + 1"\nunused = "3"', '"f( t )" = "(t^2)+1.0"')
    assert gate(project).returncode == 0
    lemmata("lock", "a.claims.toml", "--jobs", "1", cwd=project)
    assert (project / "lemmata.lock").read_bytes() == before


def test_a_deleted_file_is_gone_but_a_renamed_or_unread_one_is_not(project):
    assert gate(project, "a.claims.toml").returncode == 0
    (project / "b.claims.toml").rename(project / "c.claims.toml")
    assert gate(project).returncode == 0
    (project / "c.claims.toml").unlink()
    for arguments in (["a.claims.toml"], [".", "--shard", "2/2"]):
        done = gate(project, *arguments)
        assert (done.returncode, "third is gone" in done.stdout) == (1, True)


@pytest.mark.parametrize("remove", [lambda path: path.unlink(), lambda path: path.write_text("# nothing left")])
def test_the_last_claim_of_a_named_file_is_gone_and_not_bad_input(project, remove):
    remove(project / "b.claims.toml")
    done = gate(project, "b.claims.toml")
    assert (done.returncode, "third is gone" in done.stdout, "first" in done.stdout) == (1, True, False)


def test_a_lock_of_other_files_does_not_pass_by_default(project):
    (project / "new.toml").write_text(claim_table("new", "x == x"))
    assert gate(project, "new.toml").returncode == 1


def test_a_weaker_verdict_fails(tmp_path):
    # The assumption alone makes this vacuous, so the lock is edited to have promised more.
    (tmp_path / "a.toml").write_text(claim_table("a", "x > 0", 'assume = ["x < x"]\nexpect = "vacuous"'))
    lemmata("lock", "a.toml", cwd=tmp_path)
    edit(tmp_path / "lemmata.lock", "vacuous", "proved")
    done = gate(tmp_path, "a.toml")
    assert (done.returncode, "weaker verdict: it was locked as proved and is now vacuous" in done.stdout) == (1, True)


def test_a_timeout_alone_exits_3(project):
    done = gate(project, ".", "--timeout", "0.000001", "--json")
    assert (done.returncode, {item["kind"] for item in json.loads(done.stdout)["regressions"]}) == (3, {"timeout"})


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "not JSON"),
        (lambda text: "<<<<<<< ours\n" + text, "merge conflict"),
        (lambda text: text.replace('"proved"', '"fine"'), "unknown verdict"),
        (lambda text: text.replace('"show"', '"shown"'), "no proper `show`"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "upgrade"),
    ],
)
def test_a_damaged_lock_is_named_and_left_alone(project, damage, words):
    lock = project / "lemmata.lock"
    lock.write_text(text := damage(lock.read_text()))
    done = gate(project)
    assert (done.returncode, words in done.stderr, lock.read_text()) == (2, True, text)


def test_locking_again_keeps_a_copy_of_a_damaged_lock(project):
    (project / "lemmata.lock").write_text("damaged")
    assert lemmata("lock", ".", cwd=project).returncode == 0
    assert (project / "lemmata.lock.damaged-1").read_text() == "damaged"


def test_a_lock_saved_on_windows_is_read(project):
    lock = project / "lemmata.lock"
    lock.write_bytes(lock.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert gate(project).returncode == 0
