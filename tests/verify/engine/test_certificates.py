import json
import os
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from checking import claim, decide

import lemmata
from lemmata import Verdict
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.core.terms import FALSE, ONE, TRUE, make, var
from lemmata.verify.engine import second_opinions
from lemmata.verify.engine.certificates import contents, store
from lemmata.verify.engine.certificates import recheck as rechecking
from lemmata.verify.engine.certificates.store import Store
from lemmata.verify.engine.jobs import Task
from lemmata.verify.engine.pool import CRASHED, Reply
from lemmata.verify.engine.runner import Checker, Settings
from lemmata.verify.kernel import checker
from lemmata.verify.kernel.evaluations import Evaluation
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.kernel.statements import contradiction, evaluation, truth
from lemmata.verify.outcomes.evidence import Evidence
from lemmata.verify.toolkit import scheduler
from lemmata.verify.toolkit.oracle import solver_step
from lemmata.verify.toolkit.steps import gap
from lemmata.verify.toolkit.unknowns import unknown

TRUE_CLAIM = claim("x**2 + 1 >= 2*x", x="real")
FALSE_CLAIM = claim("x**2 + 1 > 2*x", x="real")
TRUE_GOAL, FALSE_GOAL = truth(TRUE_CLAIM.statement), truth(FALSE_CLAIM.statement)
ORIGIN = {"x": Fraction(0)}  # both hold there


def forged(about, proof=None, point=ORIGIN):
    """A file with the right checksum and fingerprint."""
    return contents.encode(Evidence(verdict=Verdict.PROVED, proof=proof, point=point), about.statement, about.expect)


def resealed(document):
    body = {key: value for key, value in document.items() if key != "checksum"}
    return json.dumps({**body, "checksum": contents._digest(body)}).encode()


def recheck(about, content, **options):
    with deep_recursion():
        return rechecking.recheck((Task(about.statement, 20, expect=about.expect, **options), content))


def by_z3(goal):
    return Proof(goal, "smt", ("z3", 0))


@pytest.mark.parametrize(
    ("example", "verdict"),
    [
        (TRUE_CLAIM, "proved"),
        (claim("exp(1) > 2"), "proved"),
        (claim("x > 1", "x**2 == 2", "x > 0", x="real"), "proved"),
        (claim("sum(v[i]**2 for i in range(n)) >= 0", n="size", v="real[n]"), "proved"),
        (claim("diff(x**2, x) == 2*x", x="real"), "proved"),
        (claim("x**5 - x != 1", x="real"), "refuted"),
        (claim("b or A @ A == A", b="bool", n="size", A="int[n,n]"), "refuted"),
        (claim("1 > 2"), "refuted"),
        (claim("x/x == 1", x="real"), "undefined"),
        (claim("x > 5", "x**2 < 0", x="real"), "vacuous"),
    ],
    ids=lambda item: getattr(item, "show", item),
)
def test_a_second_check_replays_the_first(tmp_path, example, verdict):
    first, second = (lemmata.check(example, certificates=tmp_path) for _ in range(2))
    assert (first.verdict, first.replayed, second.replayed) == (verdict, False, True)
    for name in ("verdict", "reason", "witness", "sides", "derivation", "trusts"):
        assert getattr(second, name) == getattr(first, name)
    assert second.valid_points == (verdict == "proved")
    assert len(list(tmp_path.iterdir())) == 1


def test_python_writes_nothing_unless_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [lemmata.check(TRUE_CLAIM).replayed for _ in range(2)] == [False, False]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("verdict", "expect"),
    [("bounded", "true"), ("tested", "true"), ("unknown", "true"), ("undefined", "false"), ("refuted", "undefined")],
)
def test_what_more_search_could_improve_is_not_stored(tmp_path, verdict, expect):
    Store(tmp_path).write(replace(FALSE_CLAIM, expect=expect), Evidence(verdict=Verdict(verdict), point=ORIGIN))
    assert list(tmp_path.iterdir()) == []


def test_a_stored_witness_does_not_hide_the_expected_kind():
    both = replace(claim("1/x > 0", x="real"), expect="false")
    assert recheck(both, forged(both, point={"x": Fraction(-1)})).verdict == "refuted"
    assert recheck(both, forged(both, point=ORIGIN)) is None


def test_every_flipped_bit_is_a_miss():
    content = forged(TRUE_CLAIM, by_z3(TRUE_GOAL)).strip()
    assert recheck(TRUE_CLAIM, content).verdict == "proved"
    for place, byte in enumerate(content):
        assert recheck(TRUE_CLAIM, content[:place] + bytes([byte ^ 1 << place % 8]) + content[place + 1 :]) is None


def test_no_edit_of_a_true_claim_s_proof_proves_a_false_one():
    document = json.loads(forged(FALSE_CLAIM, decide(TRUE_CLAIM.show, x="real").proof))
    generator, others = random.Random(0), [0, 1, 2, 5, -1, None, True, [], "lt", "le", "cut", "gap", "1/1", "0/0"]
    assert recheck(FALSE_CLAIM, resealed(document)) is None
    for _ in range(300):
        mutant = json.loads(json.dumps(document))
        for _ in range(generator.randint(1, 3)):
            row = generator.choice(mutant["proof"][generator.choice(["terms", "steps"])])
            row[generator.randrange(len(row))] = generator.choice(others)
        assert recheck(FALSE_CLAIM, resealed(mutant)) is None


@pytest.mark.parametrize(
    "proof",
    [
        by_z3(TRUE_GOAL),
        by_z3(FALSE_GOAL),
        Proof(FALSE_GOAL, "smt", ("cvc5", 0)),
        Proof(FALSE_GOAL, "smt", ("nobody", 0)),
        Proof(FALSE_GOAL, "lemma", ("uses:anything",)),
        Proof(FALSE_GOAL, "lemma", ("../anything",)),
        Proof(FALSE_GOAL, "method", ("z3",)),
        Proof(FALSE_GOAL, "gap"),
        Proof(FALSE_GOAL, "cut"),
    ],
)
def test_a_forged_step_is_a_miss(proof):
    assert recheck(FALSE_CLAIM, forged(FALSE_CLAIM, proof)) is None


def test_the_certificate_of_another_claim_is_a_miss():
    other = claim("x > 1", x="real")
    assert recheck(other, forged(other, point={"x": Fraction(1)})).verdict == "refuted"
    assert recheck(FALSE_CLAIM, forged(other, point={"x": Fraction(1)})) is None


def test_a_proof_needs_a_point_that_is_valid():
    empty = claim("x > 5", "x**2 < 0", x="real")
    assert recheck(empty, forged(empty, by_z3(truth(empty.statement)))) is None
    assert recheck(empty, forged(empty, by_z3(contradiction(empty.statement)), None)).verdict == "vacuous"
    assert recheck(TRUE_CLAIM, forged(TRUE_CLAIM, by_z3(TRUE_GOAL), None)) is None


@pytest.mark.parametrize(
    "value", [Fraction(5), Fraction(1, 2), True, (Fraction(0),), var("n", "int"), make("add", ONE)]
)
def test_a_witness_must_fit_its_type_and_break_the_claim(value):
    whole = claim("n*n > n", n="int")
    assert recheck(whole, forged(whole, point={"n": value})) is None


@pytest.fixture
def method_runs(monkeypatch):
    """The goals that the unchecked method `guess` is run on. It claims only the true one."""
    goals = []

    def guess(goal, context):
        goals.append(goal)
        return gap(goal, "guess", premises=[solver_step(goal, context.ask(goal, 10))]) if goal == TRUE_GOAL else None

    monkeypatch.setattr(rechecking, "METHODS", [scheduler.Method("guess", "", lambda goal: True)])
    monkeypatch.setattr(scheduler, "_load", lambda name: guess)
    for module in (checker, rechecking):
        monkeypatch.setattr(module, "UNCHECKED_METHODS", {"guess"})
    return goals


def test_a_method_is_run_again_and_never_believed(method_runs):
    assert recheck(TRUE_CLAIM, forged(TRUE_CLAIM, Proof(TRUE_GOAL, "method", ("guess",)))).trusts == ("method:guess",)
    assert recheck(FALSE_CLAIM, forged(FALSE_CLAIM, Proof(FALSE_GOAL, "method", ("guess",)))) is None
    assert set(method_runs) == {TRUE_GOAL, FALSE_GOAL}


def test_a_method_is_never_given_two_variables_of_one_name(method_runs):
    twins = Goal((), var("x") <= unknown("x"))
    assert recheck(FALSE_CLAIM, forged(FALSE_CLAIM, Proof(twins, "method", ("guess",)))) is None
    assert method_runs == []


def test_routes_are_those_of_the_recheck():
    proof = Proof(TRUE_GOAL, "cut", (), (replace(by_z3(TRUE_GOAL), route="lemmata"),), "by hand", (), "coq")
    evidence = recheck(TRUE_CLAIM, forged(TRUE_CLAIM, proof), second_opinion=True)
    assert (evidence.routes, evidence.trusts) == (("z3", "exact replay", "cvc5"), ("solver:z3",))
    assert evidence.reason.endswith("cvc5 confirmed 1 of 1 z3 steps")


def test_a_step_is_credited_to_z3_only_if_z3_repeats_it():
    beyond_z3 = claim("A @ B @ A == A @ (B @ A)", n="size", A="real[n,n]", B="real[n,n]")
    found = lemmata.check(beyond_z3)
    credited = Proof(found.proof.goal, "cut", (), (found.proof,), "by hand", (), "z3")
    evidence = recheck(beyond_z3, forged(beyond_z3, credited, found.valid_point), second_opinion=True)
    assert (evidence.verdict, evidence.proof.route) == ("proved", "lemmata")


def test_a_second_opinion_that_disagrees_is_not_hidden(monkeypatch):
    monkeypatch.setattr(second_opinions, "ask_cvc5", lambda script, seconds: "sat")
    evidence = recheck(TRUE_CLAIM, forged(TRUE_CLAIM, by_z3(TRUE_GOAL)), second_opinion=True)
    assert (evidence.verdict, "cvc5" in evidence.internal_error) == ("unknown", True)


def test_a_cited_theorem_comes_from_this_run():
    theorem = recheck(TRUE_CLAIM, forged(TRUE_CLAIM, by_z3(TRUE_GOAL))).theorem
    content = forged(TRUE_CLAIM, Proof(TRUE_GOAL, "lemma", ("uses:other",)))
    assert recheck(TRUE_CLAIM, content, theorems={"other": theorem}).trusts == ("solver:z3",)
    assert recheck(TRUE_CLAIM, content) is None


def deep_proof():
    document = json.loads(forged(TRUE_CLAIM, by_z3(TRUE_GOAL)))
    steps = document["proof"]["steps"]
    steps += [[*steps[0][:2], "cut", [], [number]] for number in range(30_000)]
    return resealed(document)


def deep_term():
    document = json.loads(forged(TRUE_CLAIM, Proof(Goal((), FALSE), "cut")))
    document["proof"]["terms"] += [["not", None, number] for number in range(30_000)]
    return resealed(document)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"\xff\xfe\x00"),
        lambda path: path.write_bytes(b"[]"),
        lambda path: path.write_bytes(b"[" * 1_000_000),
        lambda path: path.write_bytes(deep_proof()),
        lambda path: path.write_bytes(deep_term()),
        lambda path: path.write_bytes(forged(TRUE_CLAIM, by_z3(TRUE_GOAL)) + b" " * store.MAX_BYTES),
        os.mkfifo,
    ],
)
def test_a_bad_file_is_a_miss_and_is_replaced(tmp_path, damage):
    damage(Store(tmp_path).path_of(TRUE_CLAIM))
    results = [lemmata.check(TRUE_CLAIM, certificates=tmp_path) for _ in range(2)]
    assert [(x.verdict, x.replayed, x.faults) for x in results] == [("proved", False, ()), ("proved", True, ())]


def test_writing_never_follows_a_link(tmp_path):
    (tmp_path / "precious").write_text("mine")
    Store(tmp_path).path_of(TRUE_CLAIM).symlink_to(tmp_path / "precious")
    assert lemmata.check(TRUE_CLAIM, certificates=tmp_path).verdict == "proved"
    assert (tmp_path / "precious").read_text() == "mine"


def test_a_certificate_over_the_limit_is_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 10)
    with pytest.warns(UserWarning, match="not stored: the certificate of"):
        assert lemmata.check(TRUE_CLAIM, certificates=tmp_path).verdict == "proved"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("timeout", "limits"), [(None, [(20, None), (20, None)]), (10, [(10, 7), (8, 8)])])
def test_a_recheck_that_crashes_leaves_the_search_its_time(tmp_path, timeout, limits):
    class Pool:
        limits = []

        def call(self, function, argument, seconds, wall_seconds):
            self.limits.append((seconds, timeout and wall_seconds))
            return Reply(None, 2.0, CRASHED) if "recheck" in function else Reply(Evidence(verdict=Verdict.TESTED), 1.0)

    Store(tmp_path).path_of(TRUE_CLAIM).write_text("anything")
    result = Checker(Pool(), Settings(timeout, certificates=Store(tmp_path))).check(TRUE_CLAIM)
    assert (Pool.limits, result.verdict, result.faults, result.seconds) == (limits, "tested", (), 3.0)


ON_A_FUNCTION = claim("f(1) <= f(0)", "convex(f)", f="real -> real")


@pytest.mark.parametrize(("show", "verdict"), [("f(1) <= f(0)", "refuted"), ("2*f(1) <= f(0) + f(2)", "proved")])
def test_the_proofs_about_a_closed_form_are_stored_and_needed(show, verdict):
    example = replace(ON_A_FUNCTION, show=show)
    content = contents.encode(decide(show, *example.assume, **example.vars), example.statement, example.expect)
    assert recheck(example, content).verdict == verdict
    assert recheck(example, resealed({**json.loads(content), "evaluations": []})) is None


def test_a_forged_value_of_a_property_is_a_miss():
    honest = decide(ON_A_FUNCTION.show, *ON_A_FUNCTION.assume, **ON_A_FUNCTION.vars)
    (about_convex,) = honest.evaluations
    wrong = claim("convex(f)", let={"f(u)": "u**3"}).statement.show
    goal = evaluation(wrong, TRUE)
    for proof in (about_convex.proof, Proof(goal, "cut"), by_z3(goal), gap(goal, "exact evaluation")):
        evidence = replace(honest, point={"f": wrong.args[0]}, evaluations=(Evaluation(wrong, TRUE, proof),))
        assert recheck(ON_A_FUNCTION, contents.encode(evidence, ON_A_FUNCTION.statement, "true")) is None
