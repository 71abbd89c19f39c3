import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import permutations, product
from pathlib import Path

import pytest
from command import claim_table, lemmata

from lemmata import Result, SpecError, Verdict, load
from lemmata.verify.gate.comparison import Comparison
from lemmata.verify.gate.lockfile import Locked, read_lock
from lemmata.verify.gate.statements import statement_of

RELEASED = Path(__file__).parent / "released"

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


def test_locking_never_weakens_an_entry_for_lack_of_time(project):
    edit(project / "a.claims.toml", "x > 1", "x > 2")
    (project / "b.claims.toml").rename(project / "c.claims.toml")
    done = lemmata("lock", ".", "--timeout", "0.000001", cwd=project)
    assert [(entry.file, entry.id, entry.verdict) for entry in read_lock(project / "lemmata.lock")] == [
        ("a.claims.toml", "first", "unknown"),  # a new statement inherits nothing
        ("a.claims.toml", "second", "refuted"),
        ("c.claims.toml", "third", "proved"),
    ]
    assert (done.returncode, "The lock keeps proved" in done.stdout) == (3, True)


def claim_with(folder, lets, own):
    path = folder / "a.toml"
    lemma = claim_table("lemma", "x**2 >= 0")
    path.write_text(
        "\n".join(['[vars]\ny = "real"\n[let]', *lets, '[[claim]]\nid = "a"\nshow = "least < gap"', own, lemma])
    )
    return load(path)[0]


def changes(folder, before, after):
    entry = Locked("a.toml", "a", statement_of(before), Verdict.PROVED)
    return list(Comparison([entry], [after], [folder], folder / "lemmata.lock").regressions([]))


def test_a_name_that_is_bound_anew_is_a_change(tmp_path):
    gap, zero, least, own = 'gap = "x**2 + 1"', 'x = "0"', 'least = "x"', 'vars = { x = "real" }'
    before, after = (claim_with(tmp_path, lets, own) for lets in ([gap, zero, least], [zero, gap, least]))
    (change,) = changes(tmp_path, before, after)
    assert (change.kind, change.message) == ("changed", "has changed: what a name stands for")
    assert "- names: x in `gap = x**2 + 1` is the variable" in change.details


@pytest.mark.parametrize(
    ("use", "shared", "own", "variables"),
    [
        ("x", 'x = "3"', 'x = "5"', ["", 'vars = { x = "real" }']),
        ("factorial(3)", '"factorial(t)" = "t"', '"factorial(t)" = "-t"', [""]),
    ],
    ids=["variable", "built-in"],
)
def test_the_lock_changes_exactly_when_the_mathematics_does(tmp_path, use, shared, own, variables):
    gap, least = f'gap = "{use} + 1"', f'least = "2*{use}"'
    files = [*permutations([gap, least, shared]), [gap, least]]
    own_lets = [[], [own], [shared], [least], [own, least], [least, own]]
    claims = []
    for lets, more, declared in product(files, own_lets, variables):
        with suppress(SpecError):  # such as a name that nothing defines
            claims.append(claim_with(tmp_path, lets, f"{declared}\nlet = {{ {', '.join(more)} }}"))
    meanings = {(claim.statement.variables, claim.statement.show): claim for claim in claims}
    assert 4 <= len(meanings) < len(claims)
    for (meaning, before), after in product(meanings.items(), claims):
        assert bool(changes(tmp_path, before, after)) == (meaning != (after.statement.variables, after.statement.show))


def test_what_only_uses_mentions_is_not_locked(tmp_path):
    lets = ['gap = "1"', 'least = "0"', 'shift = "y + gap"']
    before, after = (claim_with(tmp_path, lets, own) for own in ("", 'uses = ["lemma(x=shift)"]'))
    assert statement_of(before) == statement_of(after)


def test_a_lock_of_the_first_release_passes_and_is_left_alone(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    done = lemmata("check", "paper.toml", "--lock", "paper.lock", "--json", cwd=folder)
    verdicts = {row["id"]: row["verdict"] for row in json.loads(done.stdout)["results"]}
    assert (done.returncode, verdicts) == (0, {entry.id: entry.verdict for entry in read_lock(folder / "paper.lock")})
    assert "now records: order-of-definitions, shadowed-let, shadowing-variable\n" in done.stderr
    assert (folder / "paper.lock").read_bytes() == (RELEASED / "paper.lock").read_bytes()


def against_the_first_release(folder, old="", new=""):
    shutil.copy(RELEASED / "paper.toml", folder)
    edit(folder / "paper.toml", old, new)
    return Comparison(read_lock(RELEASED / "paper.lock"), load(folder / "paper.toml"), [folder], folder / "paper.lock")


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ('uses = ["bump(x=shift)"]', "", []),
        ("bump(x=shift)", "bump(x=doubled + sum(v))", []),
        ('id = "refuted"', 'id = "refuted"\nuses = ["bump(x=shift)"]', []),
        ("y + 3", "y + 4", ["order-of-definitions"]),
        ('"factorial(t)" = "t"', "", ["order-of-definitions", "own-factorial"]),
        ('let = { scale = "3" }', "", ["shadowed-let"]),
        ('vars = { scale = "real" }', "", ["shadowing-variable"]),
        ('sign = "real"', 'sign = "int"', ["later-built-ins"]),
    ],
)
def test_what_a_lock_of_the_first_release_sees(tmp_path, old, new, changed):
    assert [item.id for item in against_the_first_release(tmp_path, old, new).regressions([])] == changed


def test_a_claim_that_only_the_older_rule_calls_bounded_is_explained_and_has_not_regressed():
    done = lemmata("check", "size-one.toml", "--lock", "size-one.lock", "--json", "--no-cache", cwd=RELEASED)
    document = json.loads(done.stdout)
    assert (done.returncode, document["results"][0]["verdict"], document["regressions"]) == (0, "tested", [])
    assert "size-one was locked as bounded and is now tested: since this lock was written" in done.stderr


@pytest.mark.parametrize(
    ("was", "now", "found", "is_older", "kind"),
    [
        ("bounded", "tested", {"trivially_bounded": True}, True, None),
        ("bounded", "tested", {"trivially_bounded": True}, False, "weaker"),
        ("proved", "tested", {"trivially_bounded": True}, True, "weaker"),
        ("bounded", "tested", {}, True, "weaker"),
        ("proved", "bounded", {"timed_out": True}, False, "timeout"),
        ("refuted", "undefined", {"timed_out": True}, False, "timeout"),
        ("refuted", "undefined", {}, False, "weaker"),
        ("proved", "refuted", {"timed_out": True}, False, "weaker"),
        ("tested", "bounded", {"timed_out": True}, False, None),
    ],
)
def test_how_a_verdict_stands_to_its_entry(tmp_path, was, now, found, is_older, kind):
    (tmp_path / "a.toml").write_text(claim_table("a", "x > 0"))
    (claim,) = load(tmp_path / "a.toml")
    statement = {key: text for key, text in statement_of(claim).items() if key != "names" or not is_older}
    comparison = Comparison([Locked("a.toml", "a", statement, Verdict(was))], [claim], [tmp_path], tmp_path / "a.lock")
    regressions = comparison.regressions([Result(claim=claim, seconds=0, verdict=Verdict(now), **found)])
    assert [item.kind for item in regressions] == ([kind] if kind else [])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "not JSON"),
        (lambda text: "<<<<<<< ours\n" + text, "merge conflict"),
        (lambda text: text.replace('"proved"', '"fine"'), "unknown verdict"),
        (lambda text: text.replace('"show"', '"shown"'), "no proper `show`"),
        (lambda text: text.replace('"names": []', '"names": 0'), "no proper `names`"),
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


@pytest.mark.parametrize("damage", ["", "<<<<<<< HEAD\n"])
def test_with_no_path_the_gate_takes_the_files_that_are_locked(project, damage):
    edit(project / "b.claims.toml", "x**2", "x**4")
    assert lemmata("check", "--locked", cwd=project).returncode == 1
    edit(project / "lemmata.lock", '  "claims"', damage + '  "claims"')
    assert lemmata("lock", cwd=project).returncode == 0
    shown = {entry.id: entry.statement["show"] for entry in read_lock(project / "lemmata.lock")}
    assert shown == {"first": "f(x) > x", "second": "x > 0", "third": "x**4 >= 0"}


def test_two_runs_at_once_both_keep_their_entries(project):
    (project / "lemmata.lock").unlink()
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda name: lemmata("lock", f"{name}.claims.toml", cwd=project), "ab"))
    assert len(read_lock(project / "lemmata.lock")) == 3


@pytest.mark.parametrize("name", ["paper.tex", "paper.md", "paper.html"])
def test_a_report_replaces_a_report_and_no_manuscript(project, name):
    assert [lemmata("check", "b.claims.toml", "--report", name, cwd=project).returncode for _ in range(2)] == [0, 0]
    (project / name).write_text("Our manuscript")
    assert lemmata("check", "b.claims.toml", "--report", name, cwd=project).returncode == 2
    assert (project / name).read_text() == "Our manuscript"
