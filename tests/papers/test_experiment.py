import os
import pty
import subprocess
import sys
from contextlib import suppress

import joblib
import numpy as np
import pytest

from lemmata.papers import catalogue
from lemmata.papers.experiment import Settings, run_trials


def test_trials_keep_their_order_and_are_silent_off_a_terminal(capsys):
    with joblib.parallel_config(backend="threading"):
        assert run_trials(abs, range(0, -50, -1), Settings(jobs=3), "Counting") == list(range(50))
    assert tuple(capsys.readouterr()) == ("", "")


def test_a_terminal_gets_a_progress_bar_on_standard_error():
    script = "from lemmata.papers.experiment import *; run_trials(abs, range(7), Settings(), 'Counting sheep')"
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux signals the end of a terminal's output with an error
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.communicate()[0] == b""
    assert b"Counting sheep" in shown
    assert b"7/7" in shown


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed", reason="needs the `test` extra")
    pytest.importorskip("optax", reason="needs the `experiments` extra")
    table4 = catalogue.load("regret/table4")
    here = table4(Settings(quick=True))

    loopback_only = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback_only) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        there = table4(Settings(quick=True, jobs=-1))
        # Only a worker that ran a trial has had reason to import the networks.
        trained = client.run(lambda: "lemmata.papers.regret.experiments.classifiers" in sys.modules)

    assert any(trained.values())
    assert there.comparisons == here.comparisons
    np.testing.assert_equal(there.data, here.data)
