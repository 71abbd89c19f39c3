"""Codebooks: each numbers the distinct keys it meets 0, 1, 2, ... and can be fed a batch at a time.

Hashes only propose a code. Keys are always compared, so a collision never merges two cells.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .columns import Column, is_polars

Codes: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]

CHUNK = 1 << 15  # rows whose temporaries fit in a core's own cache
_TEXT_BLOCK = 1 << 19
_SLOTS_PER_KEY = 8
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

    def encode(self, keys: Words) -> Codes:
        codes = np.empty(len(keys), dtype=np.int64)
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
        known = self._keys[: self.size]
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
        self._texts: Column = None  # by code

    @property
    def size(self) -> int:
        return self._hashes.size

    def encode(self, texts: Column) -> Codes:
        codes = np.empty(len(texts), dtype=np.int64)
        start = 0
        while start < len(texts):
            # Blocks grow with the book, so that copying it once a block stays linear overall.
            stop = start + max(_TEXT_BLOCK, self.size)
            codes[start:stop] = self._encode_block(texts[start:stop], seed=0)
            start = stop
        return codes

    def _encode_block(self, texts: Column, seed: int) -> Codes:
        known = self.size
        codes = self._hashes.encode(_hash_texts(texts, seed))
        if self.size > known:
            self._remember(texts[new_rows(codes, known, self.size)])
        collided = np.flatnonzero(np.asarray(self._texts[codes] != texts))
        if len(collided):
            codes[collided] = self._encode_block(texts[collided], seed + 1)
        return codes

    def _remember(self, texts: Column) -> None:
        if self._texts is None:
            self._texts = texts
        elif is_polars(texts):
            self._texts = self._texts.append(texts).rechunk()
        else:
            self._texts = np.concatenate([self._texts, texts])


def _hash_texts(texts: Column, seed: int) -> Words:
    if is_polars(texts):
        return np.asarray(texts.hash(seed).to_numpy())
    unit = next(size for size in (4, 2, 1) if texts.itemsize % size == 0)
    letters = np.ascontiguousarray(texts).view(f"u{unit}").reshape(len(texts), -1)
    factors = np.random.default_rng(seed).integers(0, 2**64, letters.shape[1], dtype=np.uint64)
    return np.asarray(np.einsum("ij,j->i", letters, factors, dtype=np.uint64))


class ObjectBook:
    """Codes for any hashable Python values."""

    def __init__(self) -> None:
        self._codes: defaultdict[Hashable, int] = defaultdict(count().__next__)

    @property
    def size(self) -> int:
        return len(self._codes)

    def encode(self, keys: NDArray[Any]) -> Codes:
        return np.fromiter(map(self._codes.__getitem__, keys.tolist()), dtype=np.int64, count=len(keys))


class ColumnBook:
    """Codes for one key column, from the book that suits its type."""

    def __init__(self, sample: Column) -> None:
        kind = "U" if is_polars(sample) else sample.dtype.kind
        if kind in "SU":
            self._book: WordBook | TextBook | ObjectBook = TextBook()
        else:
            self._book = WordBook() if kind in "biufmM" and sample.itemsize <= 8 else ObjectBook()

    @property
    def size(self) -> int:
        return self._book.size

    def encode(self, keys: Column) -> Codes:
        if isinstance(self._book, WordBook):
            # Adding 0 turns -0.0 into 0.0, the only two equal floats with different bits.
            floats = keys.dtype.kind == "f"
            keys = np.add(keys, 0.0, dtype=np.float64) if floats else keys.astype(np.int64, copy=False)
            keys = keys.view(np.uint64)
        return self._book.encode(keys)


def pair_words(left: Codes, right: Codes) -> Words:
    """Pack two codes into one key. Codes stay below 2**31."""
    words = left << 32
    words |= right
    return words.view(np.uint64)


class RowBook:
    """Codes for several key columns taken together."""

    def __init__(self, samples: Sequence[Column]) -> None:
        self._columns = [ColumnBook(sample) for sample in samples]
        self._prefixes = [WordBook() for _ in samples[1:]]

    @property
    def size(self) -> int:
        return self._prefixes[-1].size if self._prefixes else self._columns[0].size

    def encode(self, columns: Sequence[Column]) -> Codes:
        codes = self._columns[0].encode(columns[0])
        for prefixes, book, column in zip(self._prefixes, self._columns[1:], columns[1:], strict=True):
            codes = prefixes.encode(pair_words(codes, book.encode(column)))
        return codes
