import json

from command import claim_table, lemmata

LEMMA = claim_table("lemma", "x**2 >= 0", 'assume = ["x > 1"]')
CLAIMS = (
    LEMMA
    + claim_table("../cites", "(x**2 + 2)**2 >= 0", 'uses = ["lemma(x=x**2 + 2)"]')
    + claim_table("erratum", "x > 0", 'expect = "false"')
)


def run(folder, *arguments, text=CLAIMS, command="check"):
    (folder / "a.toml").write_text(text)
    done = lemmata(command, "a.toml", "--json", "--jobs", "1", *arguments, cwd=folder)
    return done, json.loads(done.stdout)["results"]


def replayed(folder, *arguments, **options):
    return [row["replayed"] for row in run(folder, *arguments, **options)[1]]


def test_the_second_run_replays_what_has_not_changed(tmp_path):
    assert replayed(tmp_path) == [False] * 3
    files = {path: path.read_bytes() for path in (tmp_path / ".lemmata_cache").iterdir()}
    assert sorted(path.suffix or path.name for path in files) == [".gitignore", ".json", ".json", ".json"]
    assert (tmp_path / ".lemmata_cache" / ".gitignore").read_text().splitlines()[-1] == "*"
    assert replayed(tmp_path, text="# A comment\n" + CLAIMS.replace("x**2 >= 0", "(x**2)>=0")) == [True] * 3
    assert replayed(tmp_path, "--no-cache") == [False] * 3
    assert files == {path: path.read_bytes() for path in (tmp_path / ".lemmata_cache").iterdir()}
    done, rows = run(tmp_path, text=CLAIMS.replace("x**2 >= 0", "x**2 >= 2"))
    assert (done.returncode, rows[0]["verdict"], [row["replayed"] for row in rows]) == (
        1,
        "refuted",
        [False, False, True],
    )


def test_solver_steps_are_exported_and_confirmed_when_replayed(tmp_path):
    first, second = (run(tmp_path, "--second-opinion", text=LEMMA)[1][0] for _ in range(2))
    assert (second["replayed"], second["reason"], "cvc5" in second["routes"]) == (True, first["reason"], True)
    assert replayed(tmp_path, "--smtlib", "scripts", text=LEMMA) == [True]
    assert "z3 answered unsat" in (tmp_path / "scripts" / "lemma.1.smt2").read_text()


def test_only_the_folder_that_is_asked_for_is_written(tmp_path):
    run(tmp_path, "--no-cache", "--certificates", "unused", text=LEMMA)
    run(tmp_path, "--certificates", ".", text=LEMMA)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".toml"]


def test_a_folder_that_cannot_be_written_is_one_note(tmp_path):
    done, _ = run(tmp_path, "--certificates", "a.toml")
    assert (done.returncode, done.stderr) == (
        0,
        "note: not stored: cannot write certificates in a.toml: Not a directory\n",
    )


def test_the_lock_and_the_audit_are_the_same_when_replayed(tmp_path):
    assert replayed(tmp_path, command="lock") == [False] * 3
    lock = (tmp_path / "lemmata.lock").read_text()
    assert replayed(tmp_path, command="lock") == [True] * 3
    assert (tmp_path / "lemmata.lock").read_text() == lock
    first, second = (run(tmp_path, "--locked", "--audit")[1][0]["audit"] for _ in range(2))
    assert (first, [item["answer"] for item in first]) == (second, ["not needed", "never attained"])
    done, rows = run(tmp_path, "--locked", text=LEMMA.replace('assume = ["x > 1"]', ""))  # which the audit has stored
    assert (done.returncode, rows[0]["replayed"]) == (1, True)
    assert ("lemma", "changed") in [(item["id"], item["kind"]) for item in json.loads(done.stdout)["regressions"]]
