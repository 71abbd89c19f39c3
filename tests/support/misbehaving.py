"""Checks that go wrong in each way that a solver can, for the tests of the worker pool."""

import os
import time

from lemmata.verify.outcomes.evidence import Evidence, Verdict


def hang(seed):
    time.sleep(600)


def crash(seed):
    os.abort()


def exhaust_memory(seed):
    return bytearray(8 * 2**30)


def chatter(seed):
    os.write(1, b"noise from a library")
    return Evidence(verdict=Verdict.TESTED)
