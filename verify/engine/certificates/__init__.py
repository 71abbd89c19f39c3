"""Stored certificates, which make a second run a recheck.

`contents` says what a file holds, `store` reads and writes the files, and `recheck` replays one in a worker.
"""
