import bz2
import csv
import gzip
import io
import json
import lzma
import sys
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from lemmata.cli.main import main
from lemmata.solvers.regret import decompose
from lemmata.solvers.regret.tables import parquet, quoting, text

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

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


def as_r_table(separator, quote='"', names=range(1, 9)):
    """R's `write.table`: the header has no field for the row names."""
    header, *rows = (line.split(",") for line in CLEAN.splitlines())
    lines = [[f"{quote}{name}{quote}" for name in header]]
    for name, row in zip(names, rows, strict=True):
        lines.append([*(f"{quote}{field}{quote}" for field in (name, *row[:2])), *row[2:]])
    return "".join(separator.join(line) + "\n" for line in lines)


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
    "full-width digits": CLEAN.replace("0.25", "２５％").replace("0.9", "０．９"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": EUROPEAN.encode("utf-16"),
    "bare utf-16": CLEAN.encode("utf-16-be"),
    "bare utf-16 under a Cyrillic title": ("Итоги\n" + CLEAN).encode("utf-16-le"),
    "bare utf-32": CLEAN.encode("utf-32-le"),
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
    "zstandard": zstd.compress(CLEAN.encode("utf-16")),
    "zstandard in frames": b"P*M\x18\0\0\0\0" + zstd.compress(CLEAN[:60].encode()) + zstd.compress(CLEAN[60:].encode()),
    "two encodings": CLEAN.encode().replace("é".encode(), b"\xe9", 1),
    "R": as_r_table(" "),
    "R with commas and named rows": as_r_table(",", names="stuvwxyz"),
    "R with decimal commas": as_r_table(";").replace(".", ","),
    "R with tabs and no quotes": as_r_table("\t", quote=""),
    "R with escaped quotes": as_r_table(" ").replace("NA", r"5\" disk"),
    "quoted, with trailing separators": as_r_table(",").replace('"state"', '"","state"').replace("\n", ",\n"),
    "plain tsv with a leading quote": CLEAN.replace(",", "\t").replace("NA", '"Big" one'),
    "plain tsv with paired stray quotes": CLEAN.replace(",", "\t").replace("NA", '"'),
    "plain tsv with an unclosed quote": CLEAN.replace(",", "\t").replace("\tu\t", '\t"u\t'),
    "parquet": as_parquet(FRAME),
    "parquet of extension types": as_parquet(
        pl.DataFrame([column.ext.to(pl.Extension("unit", column.dtype)) for column in FRAME])
    ),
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
        (SAME["zstandard"][:-9], "cannot read"),
        (SAME["zstandard"] + b"a damaged second frame", "cannot read"),
        (bz2.compress(CLEAN.encode()), "is compressed with bzip2"),
        (lzma.compress(CLEAN.encode()), "is compressed with xz"),
        (FRAME.write_ipc(None).getvalue(), "is an Arrow or Feather file"),
        (as_r_table(",").replace('"3",', ""), ":4: this row has 5 field(s), but the header has 5 and other rows"),
        (as_r_table("\t", quote="", names="stuvwxyz"), "if the rows start with R's row names"),
        (as_r_table(",", names="sstuvwxy"), ":2: this row has 6 fields, but the header has 5"),
        (as_r_table(" ").replace("0.125", "NA"), ":4: row 3, column `prob`: the value is missing"),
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
        ('c,p,remark\na,1,"x\ny"\nb,0,"x\n\ny"\n', "lines 2 to 3 were read as one row, joined by quotes (1 more"),
        ('c,p,"a\nremark"\na,1,x\n', "the header takes lines 1 to 2"),
        ("c,p\na,1\n\n,\nb,0\n", "line 4 has only empty fields"),
        ('c,p\na,1\n"",""\nb,0\n', "line 3 has only empty fields"),
        ('"c" "p"\n"1" "a" 1\n', "R's row name"),
        ('c\tp\n"a" b\t1\n', "quotes were read as ordinary text"),
        ('"c" "p" "r"\n"1" "a" 1 ""\n"2" "a" 1 ""\n"3" "a" 0 "x"\n', "R's row name"),
        ("c,p\nМосква,1\n".encode("cp1251"), "give --encoding"),
    ],
    ids=["short", "padded", "joined", "joined header", "empty", "quoted empty", "R", "plain tsv", "R gaps", "encoding"],
)
def test_doubtful_rows_get_one_note(content, note, run):
    (found,) = report(run(content, "--cell", "c", "--p", "p", "--json"))["notes"]
    assert note in found


C_AND_P = ["--cell", "c", "--p", "p", "--json"]


@pytest.mark.parametrize("block", [5, 1000])
@pytest.mark.parametrize("separator", ",;| ")
@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('c,p,remark\na,1,"open\na,0.25,5"\nb,0,x\n', 2),
        ('c,p,remark\na,1,x\na,0.25,"\n\nb,0,"\n', 3),
        ('c,p\n"a,1\na,0.25\nb",0\n', 2),
        ('c,p,"remark\na,1,x\na,0.25,5"\nb,0,x\n', 1),
        ('c,p,"remark\na,1,x\na,0.25,x\nb,0,x\n', 1),
    ],
    ids=["inches", "ditto marks", "in names", "in the header", "unclosed in the header"],
)
def test_stray_quotes_never_swallow_rows(content, line, separator, block, run, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", block)
    content = content.replace(",", separator)
    result = run(content, *C_AND_P)
    assert result.exit_code == 2
    assert f":{line}: a quote on this line runs on" in result.stderr
    assert report(run(content, *C_AND_P, "--quotes", "none"))["rows"] == 3


def test_stray_quotes_between_tabs_are_text_unless_said_otherwise(run):
    content = 'c\tp\tremark\na\t1\t"open\na\t0.25\tsize 5"\nb\t0\tfine\n'
    found = report(run(content, *C_AND_P))
    assert (found["rows"], found["floor"]) == (3, pytest.approx(2 / 9))
    found = report(run(content, *C_AND_P, "--quotes", "doubled"))
    assert (found["rows"], found["notes"]) == (2, ["lines 2 to 3 were read as one row, joined by quotes"])


def test_random_quotes_lose_no_row(run):
    random = np.random.default_rng(0)
    for _ in range(60):
        separator = str(random.choice(list(",\t ")))
        remarks = random.choice(["x", '"', '"x', 'x"', '"x"', '""'], 5)
        lines = [separator.join([f"s{row}", "0.5", remark]) for row, remark in enumerate(remarks)]
        result = run("\n".join([separator.join(["c", "p", "r"]), *lines]), *C_AND_P)
        assert "--quotes none" in result.stderr if result.exit_code else report(result)["rows"] == 5


def test_long_fields_are_read_on_both_paths(run, monkeypatch):
    limit = csv.field_size_limit()
    table = f'c,p,remark\na,1,"{"x" * (limit + 1)}"\na,0'
    for ending in (",x\n", "\n"):
        assert report(run(table + ending, *C_AND_P))["floor"] == 0.5
    assert csv.field_size_limit() == limit
    monkeypatch.setattr(quoting, "MAX_FIELD_CHARACTERS", 100)
    assert "field limit (100)" in run(table, *C_AND_P).stderr


@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "Москва"), ("shift_jis", "東京ポ"), ("utf-8", "é")])
def test_the_encoding_can_be_given(encoding, name, run):
    content = f"{name},p\n{name},1\n{name},0\n".encode(encoding)
    options = ["--cell", name, "--p", "p", "--json"]
    found = report(run(content, *options, "--encoding", encoding))
    assert (found["costliest"][0]["cell"], found["notes"]) == ([name], [])
    assert ("give --encoding" in run(content, *options).stderr) == (encoding != "utf-8")
    assert "is not ascii text" in run(content, *options, "--encoding", "ascii").stderr


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("1", "1.0", True),
        ("7", "007", True),
        ("1e3", "+1000", True),
        ("0,5", ".50", True),
        ("0", "-0.0", True),
        ("New York", "New  York", True),
        ("1", "10", False),
        (2**63, 2**63 + 1, False),
        ("1e999", "2e" + "9" * 30, False),
    ],
)
def test_two_spellings_of_a_name_stay_two_cells_with_a_note(first, second, alike, run):
    found = report(run(f"c;p\nx;1\n{first};1\n{second};0\n", *C_AND_P))
    assert found["cells"] == 3
    assert found["notes"] == [f"in `c`, `{first}` and `{second}` look alike but are different names"] * alike


def extended(series, name="unit"):
    return series.ext.to(pl.Extension(name, series.dtype))


KEY = pl.Series("c", [1, 1, 2])
TENSOR = extended(pl.Series("c", [[0.0, 1], [0.0, 1], [1.0, 1]], pl.Array(pl.Float64, 2)), "arrow.fixed_shape_tensor")
RARE_KEYS = {
    "interval": extended(pl.DataFrame({"left": KEY, "right": KEY + 1}).to_struct("c"), "pandas.interval"),
    "tensor": TENSOR,
    "uuid": extended(KEY.cast(pl.String).cast(pl.Binary)),
    "period": extended(KEY, "pandas.period"),
    "inside a struct": TENSOR.to_frame().to_struct("c"),
    "nanoseconds inside a struct": extended(KEY.cast(pl.Datetime("ns"))).to_frame().to_struct("c"),
    "map of nanoseconds": pl.Series("c", [{"t": n} for n in KEY], pl.Map(pl.String, pl.Int64)).cast(
        pl.Map(pl.String, pl.Datetime("ns"))
    ),
    "half floats": KEY.cast(pl.Float16),
}


@pytest.mark.parametrize("kind", RARE_KEYS)
def test_rare_column_types_name_cells(kind, run):
    frame = pl.DataFrame({"c": RARE_KEYS[kind], "p": extended(pl.Series([1.0, 0.25, 0]))})
    found = report(run(as_parquet(frame), *C_AND_P))
    assert (found["cells"], found["floor"]) == (2, pytest.approx(2 / 9))
    assert decompose(frame["c"], frame["p"]).floor == pytest.approx(2 / 9)


def test_a_tensor_column_is_an_embedding(run):
    content = as_parquet(pl.DataFrame({"c": TENSOR, "p": [1.0, 0.25, 0]}))
    assert report(run(content, *C_AND_P, "--bins", "2"))["floor"] == pytest.approx(2 / 9)
    assert "not numbers" in run(content, "--cell", "p", "--p", "c").stderr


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
        ["--encoding", "klingon"],
        ["--encoding", "hex"],
        ["--bins", "0"],
        ["--bins", "2"],
        ["--gamma", "x"],
        ["--p", "bet"],
        ["--compare", ""],
    ],
)
def test_bad_options_exit_2(options, run):
    assert run(CLEAN, *COLUMNS, *options).exit_code == 2
