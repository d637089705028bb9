"""Records as Arrow tables, for Parquet and for Spark."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..records import Record

ROWS_READ, ROW_GROUP_BYTES = 256, 16_000_000


def _structs(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


_PLACE = {"start": pa.int32(), "end": pa.int32(), "text": pa.string()}
RESULTS = pa.schema(
    {
        "frames": _structs(
            name=pa.string(),
            scene=pa.string(),
            score=pa.float64(),
            target=_structs(**_PLACE),
            roles=_structs(name=pa.string(), type=pa.string(), **_PLACE, score=pa.float64()),
        ),
        "scripts": _structs(
            main_event=pa.string(),
            steps=_structs(
                **_PLACE,
                frames=pa.list_(pa.int32()),
                happened=pa.bool_(),
                score=pa.float64(),
                repeats=_structs(**_PLACE),
            ),
            edges=pa.list_(pa.list_(pa.int32())),
        ),
    }
)


def read_parquet(file: IO[bytes], name: str) -> tuple[pa.Schema, Iterator[tuple[str, Record]]]:
    """Give a file's schema, and its rows, each with its place."""

    def rows() -> Iterator[tuple[str, Record]]:
        found = (row for batch in source.iter_batches(ROWS_READ) for row in batch.to_pylist())
        try:
            yield from ((f"{name}:{number}", row) for number, row in enumerate(found, 1))
        except (pa.ArrowException, ValueError) as error:
            raise InputError(f"{name}: cannot be read: {error}") from error

    try:
        source = pq.ParquetFile(file)
    except pa.ArrowException as error:
        raise InputError(f"{name}: not Parquet, or damaged: {error}") from error
    return source.schema_arrow, rows()


def to_arrow(records: list[Record], schemas: Iterable[pa.Schema | None]) -> bytes:
    """Give records as a table in bytes. A field that one of the schemas has keeps its type."""
    distinct = {id(schema): schema for schema in (*schemas, RESULTS) if schema}
    types = {field.name: field.type for schema in distinct.values() for field in schema}
    columns = {}
    for name in dict.fromkeys(name for record in records for name in record):
        try:
            columns[name] = pa.array([record.get(name) for record in records], types.get(name))
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise InputError(f"the field {name!r} fits no Parquet column: {error}") from error
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return sink.getvalue().to_pybytes()


def write_parquet(tables: Callable[[], Iterable[bytes]], file: Any) -> None:
    """Write what `to_arrow` gave as one file. It is read twice, first for the columns."""
    schema = None
    try:
        for data in tables():
            own = pa.ipc.open_stream(data).schema
            schema = pa.unify_schemas([schema or own, own], promote_options="permissive")
        schema = schema or RESULTS.insert(0, pa.field("text", pa.string()))
        with pq.ParquetWriter(file, schema) as writer:
            group = schema.empty_table()
            for data in tables():
                table = pa.ipc.open_stream(data).read_all()
                group = pa.concat_tables([group, table], promote_options="permissive")
                if group.nbytes > ROW_GROUP_BYTES:
                    writer.write(group)
                    group = schema.empty_table()
            writer.write(group)
    except pa.ArrowException as error:
        raise InputError(f"the fields fit no Parquet columns, so write JSONL: {error}") from error
