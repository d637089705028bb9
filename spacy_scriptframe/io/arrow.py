"""Records as Arrow tables, for Parquet and for Spark."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..records import Record
from .writing import to_json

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


def read_parquet(file: IO[bytes], name: str) -> tuple[pa.Schema, Iterator[Any]]:
    """Give a file's schema, and each of its rows with its place, or what is wrong with it."""

    def rows(batch: pa.RecordBatch, first: int) -> list[tuple[str, Record] | InputError]:
        try:
            return [(f"{name}:{n}", row) for n, row in enumerate(batch.to_pylist(), first)]
        except (OverflowError, ValueError) as error:
            if len(batch) == 1:
                return [InputError(f"{name}:{first}: a value cannot be read: {error}")]
        return [row for i in range(len(batch)) for row in rows(batch.slice(i, 1), first + i)]

    def all_rows() -> Iterator[tuple[str, Record] | InputError]:
        first = 1
        try:
            for batch in source.iter_batches(ROWS_READ):
                yield from rows(batch, first)
                first += len(batch)
        except pa.ArrowException as error:
            raise InputError(f"{name}:{first}: damaged from here on: {error}") from error

    try:
        source = pq.ParquetFile(file)
    except pa.ArrowException as error:
        raise InputError(f"{name}: not Parquet, or damaged: {error}") from error
    return source.schema_arrow, all_rows()


def to_arrow(records: Iterable[tuple[Record, pa.Schema | None]]) -> bytes:
    """Give records as a table in bytes. A field that its record's schema has keeps its type."""
    runs = groupby(records, lambda pair: pair[1])
    tables = [_table([record for record, _ in run], schema) for schema, run in runs]
    schema, sink = _common(table.schema for table in tables), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema) as writer:
        for table in tables:
            writer.write(_as(table, schema))
    return sink.getvalue().to_pybytes()


def write_parquet(tables: Callable[[], Iterable[bytes]], file: Any) -> None:
    """Write what `to_arrow` gave as one file. It is read twice, first for the columns."""
    least = RESULTS.insert(0, pa.field("text", pa.string()))
    schema = _common(chain((pa.ipc.open_stream(data).schema for data in tables()), [least]))
    with pq.ParquetWriter(file, schema) as writer:
        group, size = [], 0
        for data in tables():
            group.append(_as(pa.ipc.open_stream(data).read_all(), schema))
            if (size := size + len(data)) > ROW_GROUP_BYTES:
                writer.write(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write(pa.concat_tables(group))


def _table(records: list[Record], schema: pa.Schema | None) -> pa.Table:
    types, columns = {field.name: field.type for field in chain(schema or (), RESULTS)}, {}
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record.get(name) for record in records]
        try:
            columns[name] = pa.array(values, types.get(name))
        except (pa.ArrowException, OverflowError):
            columns[name] = _as_text(values)
    return pa.table(columns)


def _common(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Give each field a type that holds all of its values. Where there is none, that is text."""
    types: dict[str, pa.DataType] = {}
    for field in chain.from_iterable(schemas):
        both = [pa.schema({"x": kind}) for kind in (types.get(field.name, pa.null()), field.type)]
        try:
            types[field.name] = pa.unify_schemas(both, promote_options="permissive")[0].type
        except pa.ArrowException:
            types[field.name] = pa.string()
    # Parquet has no struct without fields.
    return pa.schema({n: pa.string() if "struct<>" in str(t) else t for n, t in types.items()})


def _as(table: pa.Table, schema: pa.Schema) -> pa.Table:
    def column(field: pa.Field) -> Any:
        if field.name not in table.column_names:
            return pa.nulls(len(table), field.type)
        if (own := table[field.name]).type == field.type:
            return own
        values = own.to_pylist()
        try:
            return _as_text(values) if field.type == pa.string() else pa.array(values, field.type)
        except pa.ArrowException as error:
            raise InputError(f"the field {field.name!r} fits no Parquet column: {error}") from error

    return pa.table(list(map(column, schema)), schema=schema)


def _as_text(values: list[Any]) -> pa.Array:
    texts = (v if v is None or isinstance(v, str) else to_json(v) for v in values)
    return pa.array(texts, pa.string())
