"""Codebooks: each numbers the distinct keys it meets 0, 1, 2, ... and can be fed a batch at a time.

Hashes only propose a code. Keys are always compared, so a collision never merges two cells.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .columns import Column, is_polars

Codes: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]
T = TypeVar("T")

CHUNK = 1 << 16  # rows whose temporaries stay in cache
_TEXT_BLOCK = 1 << 18
_SLOTS_PER_KEY = 8
_ROWS_PER_THREAD = 1 << 20
_MAX_THREADS = 4
# A linear congruential step of full period, so that every probe sequence reaches a free slot.
_MULTIPLIER, _INCREMENT = np.uint64(0x9E3779B97F4A7C15), np.uint64(0x632BE59BD9B4E019)


class Block(NamedTuple):
    rows: slice
    codes: Codes
    size: int  # a bound on the codes so far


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

    @property
    def block(self) -> int:
        """Rows to encode at once. A large table has room for more, and threads then wait less for one another."""
        return min(max(CHUNK, 3 * self.size), 4 * CHUNK)

    def encode(self, keys: Words, out: Codes | None = None) -> Codes:
        codes = np.empty(len(keys), dtype=np.int64) if out is None else out
        start = 0
        while start < len(keys):
            stop = start + self.block
            self._encode_chunk(keys[start:stop], codes[start:stop])
            start = stop
        return codes

    def _slot(self, probe: Words) -> Codes:
        return (probe >> self._shift).view(np.int64)

    def _encode_chunk(self, keys: Words, codes: Codes) -> None:
        self._reserve(len(keys))
        rows = np.arange(len(keys)) if not self.size else self._first_probe(keys, codes)
        keys = keys.take(rows)
        probe = keys * _MULTIPLIER
        while len(rows):
            slots = self._slot(probe)
            found = self._slots.take(slots)
            if found.min() < 0:
                self._claim(slots[found < 0], keys[found < 0])
                found = self._slots.take(slots)
            codes[rows] = found
            left = np.flatnonzero(self._keys.take(found) != keys)
            rows, keys, probe = rows.take(left), keys.take(left), _step(probe.take(left))

    def _first_probe(self, keys: Words, codes: Codes) -> Codes:
        """Write the codes of the keys that stand in their first slot, as nearly all do, and return the other rows."""
        words = keys * _MULTIPLIER
        words >>= self._shift
        codes[:] = self._slots.take(words.view(np.int64), mode="clip")  # "clip" is the fastest mode
        # A free slot is clipped to code 0, whose key cannot match: no known key starts at a free slot.
        self._keys.take(codes, out=words, mode="clip")
        return np.flatnonzero(words != keys)

    def _claim(self, slots: Codes, keys: Words) -> None:
        """Keys that want the same free slot all write to it; the one that reads itself back has it."""
        claims = np.arange(len(slots))
        self._slots[slots] = claims
        winners = np.flatnonzero(self._slots.take(slots) == claims)
        self._slots[slots[winners]] = np.arange(self.size, self.size + len(winners))
        self._keys[self.size : self.size + len(winners)] = keys[winners]
        self.size += len(winners)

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
        codes, probe = np.arange(self.size), known * _MULTIPLIER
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

    @property
    def block(self) -> int:
        """Rows to encode at once. They grow with the book, so that copying it once a block stays linear overall."""
        return max(_TEXT_BLOCK, self.size)

    def encode(self, texts: Column, out: Codes | None = None) -> Codes:
        codes = np.empty(len(texts), dtype=np.int64) if out is None else out
        start = 0
        while start < len(texts):
            stop = start + self.block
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


def encode_in_parts(column: Column, consume: Callable[[Iterator[Block]], T]) -> tuple[list[tuple[T, Codes]], int]:
    """Share a column among threads, each of which numbers its own keys and gives `consume` its blocks.

    Return what each call made, with the shared code for each of that thread's codes, and the count of shared codes.
    """
    threads = max(1, min(len(column) // _ROWS_PER_THREAD, os.cpu_count() or 1, _MAX_THREADS))
    books = [_bookable(column[:0])[1]() for _ in range(threads)]

    def blocks(part: int) -> Iterator[Block]:
        book, start, end = books[part], len(column) * part // threads, len(column) * (part + 1) // threads
        while start < end:
            rows = slice(start, min(start + book.block, end))
            yield Block(rows, book.encode(_bookable(column[rows])[0]), book.size)
            start = rows.stop

    with ThreadPoolExecutor(threads) as pool:
        others = pool.map(consume, map(blocks, range(1, threads)))
        made = [consume(blocks(0)), *others]
    shared = [np.arange(books[0].size), *(books[0].encode(book.keys) for book in books[1:])]
    return list(zip(made, shared, strict=True)), books[0].size


def encode_column(column: Column) -> tuple[Codes, int]:
    """Return the codes of a whole column and their count."""
    codes = np.empty(len(column), dtype=np.int64)

    def store(blocks: Iterator[Block]) -> list[slice]:
        stored = []
        for block in blocks:
            codes[block.rows] = block.codes
            stored.append(block.rows)
        return stored

    parts, size = encode_in_parts(column, store)
    for stored, shared in parts[1:]:
        for rows in stored:
            shared.take(codes[rows], out=codes[rows], mode="clip")  # "clip" needs no copy
    return codes, size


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
