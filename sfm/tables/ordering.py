"""Rows in any order become batches of whole frames, in bounded memory."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from sfm.errors import InputError
from sfm.tables.delimited import CHUNK_ROWS, Columns

Chunks = Callable[[], Iterable[Columns]]

ROWS_IN_MEMORY = 2_500_000
_BUCKET_ROWS = 1 << 20


@dataclass
class Census:
    """What one pass over the rows finds. `moments` are the distinct values of the frame or time column."""

    chunks: Chunks
    ids: np.ndarray
    moments: np.ndarray
    counts: np.ndarray
    in_order: bool

    @property
    def rows(self) -> int:
        return int(self.counts.sum())


def take_census(chunks: Chunks, clock: str) -> Census:
    """A table of modest size is kept from this pass, so that it is parsed once."""
    kept: list[Columns] | None = []
    ids, moments, counts = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [np.empty(0)]
    rows, latest, in_order, merged = 0, -np.inf, True, 0
    for chunk in chunks():
        when = chunk[clock]
        if not len(when):
            continue
        rows += len(when)
        kept = [*kept, chunk] if kept is not None and rows <= ROWS_IN_MEMORY else None
        in_order = in_order and when[0] >= latest and not (when[1:] < when[:-1]).any()
        latest = when[-1]
        distinct, often = _tally(when)
        moments.append(distinct)
        counts.append(often)
        ids.append(_tally(chunk["id"])[0])
        if sum(map(len, ids + moments)) > 2 * merged + _BUCKET_ROWS:
            _merge(ids, moments, counts)
            merged = len(ids[0]) + len(moments[0])
    _merge(ids, moments, counts)
    return Census(chunks if kept is None else lambda: kept, ids[0], moments[0], counts[0], in_order)


def _merge(ids: list[np.ndarray], moments: list[np.ndarray], counts: list[np.ndarray]) -> None:
    distinct, which = np.unique(np.concatenate(moments), return_inverse=True)
    ids[:] = [_tally(np.concatenate(ids))[0]]
    moments[:], counts[:] = [distinct], [np.bincount(which, np.concatenate(counts))]


def _tally(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values and how often each occurs; by counting where that is quicker than sorting."""
    if (
        values.dtype.kind == "f"
        or not len(values)
        or int(values.max()) - int(low := values.min()) > 8 * len(values)
    ):
        return np.unique(values, return_counts=True)
    counts = np.bincount(values - low if low else values)
    return np.flatnonzero(counts) + low, counts[counts > 0]


def in_frame_order(census: Census, source: str) -> Chunks:
    """Batches ordered by frame then id, none splitting a frame. The census must be one of frames."""
    pieces = census.chunks
    if census.rows > ROWS_IN_MEMORY:
        pieces = pieces if census.in_order else _spilled(census)
        return lambda: map(partial(_sorted, source=source), _whole_frames(pieces()))
    if not census.rows:
        return lambda: ()
    if not census.in_order:
        pieces = partial(_sliced, _sorted(joined(pieces()), source))
    batches = [_sorted(batch, source) for batch in _whole_frames(pieces())]
    return lambda: batches


def joined(chunks: Iterable[Columns]) -> Columns:
    first, *rest = chunks
    return (
        {name: np.concatenate([first[name], *(c[name] for c in rest)]) for name in first} if rest else first
    )


def taken(chunk: Columns, rows: np.ndarray | slice) -> Columns:
    return {name: column[rows] for name, column in chunk.items()}


def _sliced(table: Columns) -> Iterator[Columns]:
    for start in range(0, len(table["id"]), CHUNK_ROWS):
        yield taken(table, slice(start, start + CHUNK_ROWS))


def _whole_frames(chunks: Iterable[Columns]) -> Iterator[Columns]:
    held: list[Columns] = []
    for chunk in chunks:
        if not len(chunk["frame"]):
            continue
        cut = int(chunk["frame"].searchsorted(held[-1]["frame"][-1], "right")) if held else 0
        if cut:
            held.append(taken(chunk, slice(cut)))
        if held and cut < len(chunk["frame"]):
            yield _emptied(held)
        if cut < len(chunk["frame"]):
            held.append(taken(chunk, slice(cut, None)))
    if held:
        yield joined(held)


def _emptied(held: list[Columns]) -> Columns:
    batch = joined(held)
    held.clear()
    return batch


def _sorted(chunk: Columns, source: str) -> Columns:
    def misplaced() -> np.ndarray:
        frame, ids = chunk["frame"], chunk["id"]
        return (frame[1:] < frame[:-1]) | ((frame[1:] == frame[:-1]) & (ids[1:] <= ids[:-1]))

    if misplaced().any():
        chunk = _by_frame(chunk)  # enough for the usual file, which holds one track after another
    if misplaced().any():
        chunk = taken(chunk, np.lexsort((chunk["id"], chunk["frame"])))
        if (twice := misplaced()).any():
            row = twice.argmax()
            raise InputError(
                f"{source}: person {chunk['id'][row]} appears twice in frame {chunk['frame'][row]}"
            )
    return chunk


def _by_frame(chunk: Columns) -> Columns:
    frame = chunk["frame"] - chunk["frame"].min()
    # numpy sorts integers of up to 16 bits by radix.
    return taken(chunk, frame.astype(np.min_scalar_type(frame.max())).argsort(kind="stable"))


def _spilled(census: Census) -> Chunks:
    """A bucket sort through a nameless temporary file: each bucket holds a range of frames."""
    before = (np.cumsum(census.counts) - census.counts).astype(np.int64)
    firsts = np.unique(before // _BUCKET_ROWS, return_index=True)[1]
    starts = np.append(before[firsts], census.rows)
    filled = starts[:-1].copy()
    file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the function returned
    for chunk in (chunk for chunk in census.chunks() if len(chunk["id"])):
        record = np.dtype([(name, column.dtype) for name, column in chunk.items()])
        rows = np.rec.fromarrays(list(_by_frame(chunk).values()), record)
        for bucket, part in enumerate(np.split(rows, rows["frame"].searchsorted(census.moments[firsts[1:]]))):
            file.seek(filled[bucket] * record.itemsize)
            file.write(part.tobytes())
            filled[bucket] += len(part)
    file.flush()

    def buckets() -> Iterator[Columns]:
        for start, size in zip(starts[:-1] * record.itemsize, np.diff(starts) * record.itemsize, strict=True):
            rows = np.frombuffer(os.pread(file.fileno(), size, start), record)
            yield from _sliced(_by_frame({name: rows[name] for name in record.names or ()}))

    weakref.finalize(buckets, file.close)
    return buckets
