"""Rewriting rules hold for real matrices and have checked proofs, and a wrong certificate is refused."""

import numpy as np
import pytest
from checking import claim
from flint import fmpq

from lemmata.spec.language.core.terms import var
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers import METHODS
from lemmata.verify.provers.matrices.assumptions import Setting
from lemmata.verify.provers.matrices.coefficients import MAX_ATOMS, UNIT
from lemmata.verify.provers.matrices.squares import Square, plain, square_sum
from lemmata.verify.provers.matrices.words import identity
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Context, Session


def setting_of(show, *assume, **variables):
    goal = obligations(claim(show, *assume, n="size", **variables).statement)[-1].goal
    return Setting(goal, Context(Session(METHODS), Deadline(90)))


def is_checked(setting, proof):
    checked = setting.context.session.checked(proof, Deadline(90))
    return set(checked.goal.assumptions) <= set(setting.goal.assumptions)


def test_completed_rules_and_traces_hold_for_random_matrices():
    setting = setting_of(
        "trace(inv(A + U @ V)) == trace(inv(eye(m) + V @ inv(A) @ U))",
        m="size",
        A="real[n,n]",
        U="real[n,m]",
        V="real[m,n]",
    )
    random = np.random.default_rng(0)
    a, u, v = random.normal(size=(4, 4)), random.normal(size=(4, 2)), random.normal(size=(2, 4))
    values = {"A": a, "U": u, "V": v, "inv(A)": np.linalg.inv(a), "inv(A + U @ V)": np.linalg.inv(a + u @ v)}
    values["inv(eye(m) + V @ inv(A) @ U)"] = np.linalg.inv(np.eye(2) + v @ values["inv(A)"] @ u)
    values |= {f"{text}.T": value.T for text, value in values.items()}
    letters = {letter: values[repr(about.term)] for letter, about in setting.alphabet.letters.items()}

    def product(word, rows):
        return np.linalg.multi_dot([np.eye(rows), np.eye(rows), *(letters[letter] for letter in word)])

    def number(ratio):
        sizes = [fmpq({"n": 4, "m": 2}[atom.name]) for atom in setting.scalars.atoms]
        return float(ratio.at(sizes + [fmpq(0)] * (MAX_ATOMS - len(sizes))))

    assert len(setting.rules.by_lead) > 12  # more than the three inverses give at the start
    for lead, (tail, why) in setting.rules.by_lead.items():
        assert is_checked(setting, why().proof)
        rows = len(letters[lead[0]])
        assert np.allclose(product(lead, rows), sum(number(c) * product(word, rows) for word, c in tail.items()))
        if (matrix := setting.alphabet.matrix(lead)).rows is matrix.columns:
            assert is_checked(setting, setting.rules.trace(matrix).why().proof)
            traces = setting.rules.trace(matrix).terms.items()
            total = sum(number(c) * (np.trace(product(w, len(letters[w[0]]))) if w else 1) for w, c in traces)
            assert np.trace(product(lead, rows)) == pytest.approx(total)


def test_a_certificate_needs_the_identity_the_signs_and_nonzero_denominators():
    setting = setting_of("psd(c*A.T @ A)", "c >= 0", A="real[n,n]", c="real")
    target = setting.matrix(setting.goal.conclusion.args[0])
    a, c = setting.matrix(var("A", "real", (target.rows,) * 2)), setting.scalar(var("c"))
    weight = plain(target.rows)
    assert is_checked(setting, square_sum(setting, target, [Square(c, weight, a)]).psd().proof)
    assert not square_sum(setting, target, [Square(c, weight, setting.transpose(a))])
    assert not square_sum(setting, target, [Square(c + UNIT, weight, a), Square(-UNIT, weight, a)])
    assert not square_sum(setting, target, [Square(c * c * c, weight, a * c.unchecked_inverse())])
    assert not square_sum(setting, target, [Square(c, weight, identity(target.rows))])
