"""Trajectories streamed to Parquet."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from sfm.tables.store import footer

TRAJECTORY = pa.schema(
    [pa.field(name, pa.int64(), nullable=False) for name in ("id", "frame")]
    + [pa.field(name, pa.float64(), nullable=False) for name in ("x", "y", "vx", "vy")]
)
BYTES_PER_ROW = 32  # four doubles hardly compress; ids and frames all but vanish


def trajectory_writer(sink: Path, facts: Mapping[str, Any]) -> pq.ParquetWriter:
    # Splitting the bytes of floats and packing the differences of integers is faster and smaller than
    # Parquet's default dictionaries.
    encodings = {
        field.name: "DELTA_BINARY_PACKED" if pa.types.is_integer(field.type) else "BYTE_STREAM_SPLIT"
        for field in TRAJECTORY
    }
    return pq.ParquetWriter(
        sink,
        TRAJECTORY.with_metadata(footer(facts)),
        compression="lz4",
        use_dictionary=False,
        column_encoding=encodings,
        write_statistics=["frame"],
    )


def rows_table(columns: Mapping[str, NDArray[Any]], copy: bool = False) -> pa.Table:
    arrays = [_arrow_array(columns[name].copy() if copy else columns[name]) for name in TRAJECTORY.names]
    return pa.Table.from_arrays(arrays, schema=TRAJECTORY)


def people_table(roster: NDArray[np.void], crowds: Sequence[str], journeys: NDArray[np.void]) -> pa.Table:
    """One row per person; a time that has not come is null."""
    names = [name.encode() for name in crowds]
    offsets = pa.py_buffer(np.cumsum([0, *map(len, names)]))
    texts = pa.LargeStringArray.from_buffers(len(names), offsets, pa.py_buffer(b"".join(names)))
    columns = {
        "id": _arrow_array(np.arange(len(roster))),
        "crowd": texts.take(_arrow_array(roster["crowd"])),
        **{name: _arrow_array(roster[name]) for name in ("desired_speed", "radius", "due")},
        **{name: _arrow_array(journeys[name], nan_is_null=True) for name in ("entered", "left")},
    }
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def _arrow_array(values: NDArray[Any], nan_is_null: bool = False) -> pa.Array:
    """A view of numbers for Arrow. `pa.array` would import pandas, which doubles a short run's start-up."""
    valid = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little")) if nan_is_null else None
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, data])
