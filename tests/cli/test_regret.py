import csv
import gzip
import io
import json
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from lemmata.cli.main import main
from lemmata.solvers.regret import decompose
from lemmata.solvers.regret.tables import parquet, text

CLEAN = """state,task,prob,row mass,bet
7,t,0.9,1200,0.75
7,t,0.25,350.5,0.75
007,t,0.125,2500,0.1
007,t,0.8,900,0.1
NA,t,1,3,0.5
NA,t,0,7.25,0.5
é,t,0.6,40,1
é,u,0.3,1250,0
"""
COLUMNS = ["--cell", "state", "--test", "task", "--p", "prob", "--weight", "row mass", "--policy", "bet"]
FRAME = pl.read_csv(CLEAN.encode(), schema_overrides={"state": pl.String})
EXPECTED = decompose(FRAME["state"], FRAME["prob"], FRAME["task"], FRAME["row mass"], FRAME["bet"], exact=True)
SPACED = CLEAN.replace("row mass", "row_mass").replace(",", " ")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def as_parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *options):
        (tmp_path / "t[1].dat").write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(main, ["regret", "t[1].dat", *options], catch_exceptions=False)

    return run


def report(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


SAME = {
    "clean": CLEAN,
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  ").replace("row mass", "row_mass"),
    "savetxt": "# " + SPACED,
    "savetxt with commas": "# " + CLEAN,
    "a column named #": "".join(f"{n or '#'} {line}\n" for n, line in enumerate(SPACED.splitlines())),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("2500", "2.500,0"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("2500", '"2,500.0"'),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200").replace("2500", "2'500"),
    "quoted decimal commas": '"' + EUROPEAN.strip().replace(";", '","').replace("\n", '"\n"') + '"\n',
    "other numerals": CLEAN.replace("0.25", "25%").replace("0.125", "1/8").replace("0.9", "+9E-1"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": EUROPEAN.encode("utf-16"),
    "bare utf-16": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "title": 'The "state and prob, of 2026\n\nsep=,\n,,,,\n' + CLEAN,
    "blank rows": CLEAN.replace("\nNA", "\n\n,,,,\n  \nNA") + "\n\n",
    "headers as typed": CLEAN.replace("state,task,prob,row mass", ' State ,TASK,Prob\xa0,"Row\nMass"'),
    "padding": CLEAN.replace(",", " , ", 9),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "quoted line breaks": CLEAN.replace("NA,", '"N,\n\n""A",'),
    "stray quote": CLEAN.replace("NA,", '5" disk,'),
    "looks compressed": CLEAN.replace("\n7,", "\nx^2,"),
    "gzip": gzip.compress(CLEAN.encode()),
    "parquet": as_parquet(FRAME),
    "parquet of text": as_parquet(FRAME.cast(pl.String)),
    "parquet of other types": as_parquet(FRAME.cast({"state": pl.Categorical, "prob": pl.Decimal(9, 3)})),
}


@pytest.mark.parametrize("small_batches", [False, True])
@pytest.mark.parametrize("kind", SAME)
def test_tables_as_people_save_them(kind, small_batches, run, monkeypatch):
    if small_batches:
        monkeypatch.setattr(text, "BLOCK_CHARACTERS", 20)
        monkeypatch.setattr(parquet, "_MAX_BATCH_ROWS", 3)
    found = report(run(SAME[kind], *COLUMNS, "--json"))
    assert (found["rows"], found["cells"]) == (8, 5)
    for key in ("floor", "regret", "execution"):
        assert found[key] == pytest.approx(getattr(EXPECTED, key), rel=1e-12)


@pytest.mark.parametrize("kind", ["clean", "utf-16", "parquet", "other numerals"])
def test_standard_input_in_exact_fractions(kind):
    found = report(CliRunner().invoke(main, ["regret", "-", *COLUMNS, "--exact", "--json"], input=SAME[kind]))
    assert found["exact"]["floor"] == str(EXPECTED.floor)


def changed(old, new):
    return CLEAN.replace(old, new, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed("0.125", "1.25"), ":4: row 3, column `prob`: 1.25 is not a probability"),
        ("title\n\n" + changed("\n007,t,0.125", "\n\n007,t,-1"), ":7: row 3, column `prob`"),
        (changed("7,t,0.9", '"7\n",t,0.9').replace("0.125", "2"), ":5: row 3, column `prob`"),
        (changed("0.125", ""), "row 3, column `prob`: the value is missing"),
        (changed("0.125", "NaN"), "row 3, column `prob`: the value is missing"),
        (changed("0.125", "1_0"), "row 3, column `prob`: `1_0` is not a finite number"),
        (changed("0.125", "\x1b[31m"), r"`\x1b[31m` is not a finite number"),
        (changed("007", ""), "row 3, column `state`: the value is missing"),
        (changed("2500", "-2"), "row 3, column `row mass`: -2.0 is not a weight"),
        (changed("900,0.1", "900,0.2"), "row 4, column `bet`: the policy varies inside a cell"),
        (changed("900,0.1", "900,0.2"), "was 0.1 in row 3"),
        (changed(",2500,0.1", ""), "row 3, column `row mass`: the value is missing"),
        (changed("0.125", "0,125"), ":4: this row has 6 fields, but the header has 5"),
        (SPACED.replace("t 0.125 2500 0.1", "0.125 1 0.1 "), ":4: this row has 4 field(s), but the header has 5"),
        (changed("007", '"007'), ":4: a quoted field"),
        (changed("prob", "probs"), "did you mean `probs`?"),
        (changed("task", "task,task"), "names both columns 2 and 3"),
        ("state;task;prob;row mass;bet\na;t;1;1,200;1\n", "`1,200` may mean 1.200 or 1200"),
        ("state,task,prob,row mass,bet\na,t,1,0,1\n", "column `row mass`: every weight is 0"),
        (CLEAN.splitlines()[0], "has a header but no rows"),
        ("\n", "is empty"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        (b"\x89PNG\x00\x01", "is not a table"),
        (CLEAN.encode("utf-16")[:-1], "is damaged"),
        (SAME["gzip"][:-9], "cannot read"),
        (SAME["parquet"][:-9], "not a sound Parquet file"),
        (as_parquet(FRAME.clear()), "no rows"),
        (
            as_parquet(FRAME.with_columns(pl.col("prob").shift())),
            "row 1, column `prob`: the value is missing",
        ),
        (
            as_parquet(FRAME.with_columns(pl.col("task").shift(-1))),
            "row 8, column `task`: the value is missing",
        ),
    ],
    ids=lambda value: "" if len(value) > 70 or isinstance(value, bytes) else value[:30],
)
@pytest.mark.parametrize("block", [20, 1000])
def test_bad_tables_exit_2_and_say_where(content, message, block, run, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", block)
    result = run(content, *COLUMNS, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(("mark", "floor"), [("comma", 1.5 / 4.5), ("point", 3 / 1503)])
def test_the_decimal_mark_can_be_given(mark, floor, run):
    options = ["--cell", "c", "--p", "p", "--weight", "w", "--decimal", mark, "--json"]
    assert report(run("c;p;w\na;1;1,500\na;0;3\n", *options))["floor"] == pytest.approx(floor)


def test_any_names_survive_any_quoting(run):
    random = np.random.default_rng(0)
    for _ in range(40):
        pool = ["a" + "".join(random.choice(list('",;\n\t b'), 3)) + "z" for _ in range(4)]
        names, p = random.choice(pool, 12).tolist(), random.random(12).tolist()
        table = io.StringIO()
        writer = csv.writer(table, delimiter=random.choice(list(",;\t")), quoting=int(random.integers(3)))
        writer.writerows([("c", "p"), *zip(names, p, strict=True)])
        found = report(run(table.getvalue(), "--cell", "c", "--p", "p", "--json"))
        expected = decompose(names, p, exact=True)
        assert (found["cells"], found["floor"]) == (expected.cells, pytest.approx(expected.floor))


def test_what_was_assumed_is_said(run):
    result = run("Results\nc,p\nNorth,1\nnorth,0\n", "--cell", "c", "--p", "p")
    for phrase in ("header is on line 2", "`North` and `north` look alike", "2 of 2 cells hold one point"):
        assert phrase in result.stderr


def test_a_commented_header_does_not_shift_the_columns(run):
    np.savetxt(table := io.StringIO(), [[0, 1, 0.5], [0, 0, 0.25]], header="c p other")
    assert report(run(table.getvalue(), "--cell", "c", "--p", "p", "--json"))["floor"] == 0.5


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("c,p,remark\na,1,x\na,0\nb,0\n", "line 3 has 2 field(s)"),
        (as_parquet(pl.DataFrame({"c": ["a", "a "], "p": [1, 0]})), "look alike"),
    ],
    ids=["short rows", "padded names"],
)
def test_doubtful_rows_get_one_note(content, note, run):
    (found,) = report(run(content, "--cell", "c", "--p", "p", "--json"))["notes"]
    assert note in found


def test_nanoseconds_inside_a_key_tell_cells_apart(run):
    times = pl.Series([1, 2]).cast(pl.Datetime("ns"))
    frame = pl.DataFrame({"t": times, "p": [1, 0]}).with_columns(c=pl.struct(pl.concat_list("t").list.to_array(1)))
    assert report(run(as_parquet(frame), "--cell", "c", "--p", "p", "--json"))["cells"] == 2
    assert decompose(frame["c"], frame["p"], exact=True).cells == 2


def test_batches_and_bins_agree_with_the_python_functions(run, monkeypatch):
    monkeypatch.setattr(parquet, "_MAX_BATCH_ROWS", 70)
    random = np.random.default_rng(0)
    points, p, weight = random.normal(size=(500, 2)), random.random(500), np.arange(500.0) ** 3
    frame = pl.DataFrame({"x": points[:, 0], "y": points[:, 1], "both": points, "p": p, "w": weight})
    options = ["--p", "p", "--weight", "w", "--bins", "3", "--gamma", "0.2", "--json"]
    found = report(run(as_parquet(frame), "--cell", "both", "--compare", "x,y", "--compare", "x", *options))
    expected = decompose(points, p, weight=weight, bins=3, gamma=0.2)
    for figures in found["representations"][:2]:
        assert (figures["floor"], figures["cells"]) == (pytest.approx(expected.floor), expected.cells)
        assert figures["held_out"] == pytest.approx(expected.held_out._asdict())
        assert figures["informative"] == pytest.approx(expected.informative._asdict())
    assert [one["refines"] for one in found["representations"]] == [["x + y", "x"], ["both", "x"], []]


def test_text_and_plot_keep_names_as_text(run, tmp_path):
    result = run(CLEAN.replace("007", "$\\x{<b>$\x1b"), *COLUMNS, "--compare", "bet", "--plot", "out/plot.svg")
    costliest = result.stdout.split("costliest cells")[1].splitlines()[1]
    assert costliest.startswith(r"$\x{<b>$\x1b, t")
    assert f"{float(EXPECTED.floor):.6g}" in result.stdout
    assert ElementTree.parse(tmp_path / "out/plot.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    "options",
    [
        ["--plot", "a.bmp"],
        ["--bins", "0"],
        ["--bins", "2"],
        ["--gamma", "x"],
        ["--p", "bet"],
        ["--compare", ""],
    ],
)
def test_bad_options_exit_2(options, run):
    assert run(CLEAN, *COLUMNS, *options).exit_code == 2
