"""Codebooks: each numbers the distinct keys it meets 0, 1, 2, ... and can be fed a batch at a time.

Hashes only propose a code. Keys are always compared, so a collision never merges two cells.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .columns import Column, is_polars

Codes: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]

CHUNK = 1 << 16  # rows whose temporaries stay in cache
_TEXT_BLOCK = 1 << 18
_SLOTS_PER_KEY = 8
_ROWS_PER_THREAD = 1 << 20
_MAX_THREADS = 4
# A linear congruential step of full period, so that every probe sequence reaches a free slot.
_MULTIPLIER, _INCREMENT = np.uint64(0x9E3779B97F4A7C15), np.uint64(0x632BE59BD9B4E019)


def _step(probe: Words) -> Words:
    stepped = probe * _MULTIPLIER
    stepped += _INCREMENT
    return stepped


class WordBook:
    """An open-addressing hash table over 64-bit keys, probed a whole chunk at a time."""

    def __init__(self) -> None:
        self.size = 0
        self._keys: Words = np.zeros(0, dtype=np.uint64)
        self._slots = np.zeros(0, dtype=np.int32)  # a code, or -1 where free
        self._shift = np.uint64(0)

    @property
    def keys(self) -> Words:
        return self._keys[: self.size]

    def encode(self, keys: Words, out: Codes | None = None) -> Codes:
        codes = np.empty(len(keys), dtype=np.int64) if out is None else out
        for start in range(0, len(keys), CHUNK):
            self._encode_chunk(keys[start : start + CHUNK], codes[start : start + CHUNK])
        return codes

    def _slot(self, probe: Words) -> Codes:
        return (probe >> self._shift).view(np.int64)

    def _encode_chunk(self, keys: Words, codes: Codes) -> None:
        self._reserve(len(keys))
        probe = _step(keys)
        codes[:] = self._slots.take(self._slot(probe))
        rows = np.flatnonzero((self._keys.take(codes) != keys) | (codes < 0))
        keys, probe = keys[rows], probe[rows]
        while len(rows):
            slots = self._slot(probe)
            claims = np.flatnonzero(self._slots[slots] < 0)
            # Rows that want the same free slot all write to it; the one that reads itself back has it.
            self._slots[slots[claims]] = claims
            winners = claims[self._slots[slots[claims]] == claims]
            fresh = np.arange(self.size, self.size + len(winners))
            self._slots[slots[winners]] = fresh
            self._keys[fresh] = keys[winners]
            self.size += len(winners)
            codes[rows] = found = self._slots[slots]
            left = np.flatnonzero(self._keys[found] != keys)
            rows, keys, probe = rows[left], keys[left], _step(probe[left])

    def _reserve(self, incoming: int) -> None:
        """Keep the table sparse, and at most half full even if every incoming key is new."""
        needed = max(_SLOTS_PER_KEY * self.size, 2 * (self.size + incoming))
        if needed <= len(self._slots):
            return
        bits = needed.bit_length()
        known = self.keys
        self._keys = np.zeros(1 << (bits - 1), dtype=np.uint64)
        self._keys[: self.size] = known
        self._slots = np.full(1 << bits, -1, dtype=np.int32)
        self._shift = np.uint64(64 - bits)
        codes, probe = np.arange(self.size), _step(known)
        while len(codes):
            slots = self._slot(probe)
            free = self._slots[slots] < 0
            self._slots[slots[free]] = codes[free]
            left = self._slots[slots] != codes
            codes, probe = codes[left], _step(probe[left])


def new_rows(codes: Codes, known: int, size: int) -> Codes:
    """Return the first row of each code from `known` up to `size`."""
    first = np.full(size - known, len(codes))
    if size > known:
        rows = np.flatnonzero(codes >= known)
        np.minimum.at(first, codes[rows] - known, rows)
    return first


class TextBook:
    """Codes for polars strings and numpy's fixed-width strings, through their hashes."""

    def __init__(self) -> None:
        self._hashes = WordBook()
        self.keys: Column = None

    @property
    def size(self) -> int:
        return self._hashes.size

    def encode(self, texts: Column, out: Codes | None = None) -> Codes:
        codes = np.empty(len(texts), dtype=np.int64) if out is None else out
        start = 0
        while start < len(texts):
            # Blocks grow with the book, so that copying it once a block stays linear overall.
            stop = start + max(_TEXT_BLOCK, self.size)
            self._encode_block(texts[start:stop], 0, codes[start:stop])
            start = stop
        return codes

    def _encode_block(self, texts: Column, seed: int, out: Codes | None = None) -> Codes:
        known = self.size
        codes = self._hashes.encode(_hash_texts(texts, seed), out)
        if self.size > known:
            self._remember(texts[new_rows(codes, known, self.size)])
        collided = _differing_rows(self.keys, codes, texts)
        if len(collided):
            codes[collided] = self._encode_block(texts[collided], seed + 1)
        return codes

    def _remember(self, texts: Column) -> None:
        if self.keys is None:
            self.keys = texts
        elif is_polars(texts):
            self.keys = self.keys.append(texts).rechunk()
        else:
            self.keys = np.concatenate([self.keys, texts])


def _hash_texts(texts: Column, seed: int) -> Words:
    if is_polars(texts):
        return np.asarray(texts.hash(seed).to_numpy())
    words = _as_words(texts)
    factors = np.random.default_rng(seed).integers(0, 2**64, words.shape[1], dtype=np.uint64)
    return np.asarray(words @ factors)


def _as_words(texts: NDArray[Any]) -> NDArray[Any]:
    """View fixed-width strings as rows of integers, which numpy moves and compares much faster."""
    unit = next(size for size in ((8, 4) if texts.dtype.kind == "U" else (4, 1)) if texts.itemsize % size == 0)
    return np.ascontiguousarray(texts).view(f"u{unit}").reshape(len(texts), -1)


def _differing_rows(known: Column, codes: Codes, texts: Column) -> Codes:
    if is_polars(texts):
        differs = known.gather(codes.astype(np.uint32)) != texts
        return np.flatnonzero(differs.to_numpy() if differs.any() else [])
    differs = _as_words(known).take(codes, axis=0) != _as_words(texts)
    return np.flatnonzero(differs.any(axis=1) if differs.any() else [])


def _bookable(column: Column) -> tuple[Column, type[WordBook] | type[TextBook]]:
    """Return strings as they are and numbers as words, with the kind of book that takes them."""
    if is_polars(column) or column.dtype.kind in "SU":
        return column, TextBook
    if column.dtype.kind == "f":  # adding 0 turns -0.0 into 0.0, the only equal floats with different bits
        return np.add(column, 0.0, dtype=np.float64).view(np.uint64), WordBook
    return column.astype(np.int64, copy=False).view(np.uint64), WordBook


def encode_column(column: Column) -> tuple[Codes, int]:
    """Return the codes of a whole column and their count. Long columns are shared among threads."""
    keys, kind = _bookable(column)
    threads = max(1, min(len(keys) // _ROWS_PER_THREAD, os.cpu_count() or 1, _MAX_THREADS))
    books = [kind() for _ in range(threads)]
    if threads == 1:
        return books[0].encode(keys), books[0].size
    codes = np.empty(len(keys), dtype=np.int64)
    parts = [slice(len(keys) * j // threads, len(keys) * (j + 1) // threads) for j in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda book, part: book.encode(keys[part], codes[part]), books, parts))
    for book, part in zip(books[1:], parts[1:], strict=True):
        books[0].encode(book.keys).take(codes[part], out=codes[part], mode="clip")  # "clip" needs no copy
    return codes, books[0].size


def pair_words(left: Codes, right: Codes) -> Words:
    """Pack two codes into one key. Codes stay below 2**31."""
    words = left << 32
    words |= right
    return words.view(np.uint64)


class RowBook:
    """Codes for several key columns taken together."""

    def __init__(self) -> None:
        self.size = 0
        self._columns: dict[int, WordBook | TextBook] = {}
        self._prefixes: defaultdict[int, WordBook] = defaultdict(WordBook)

    def encode(self, columns: Sequence[Column]) -> Codes:
        for position, column in enumerate(columns):
            keys, kind = _bookable(column)
            book = self._columns.setdefault(position, kind())
            if position == 0:
                codes = book.encode(keys)
            else:
                pairs = pair_words(codes, book.encode(keys))
                book = self._prefixes[position]
                codes = book.encode(pairs)
            self.size = book.size
        return codes
