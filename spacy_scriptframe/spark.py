"""Parse a column of a Spark DataFrame."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from spacy.util import minibatch

from .errors import InputError, MissingExtraError
from .io.reading import Item
from .jobs.parser import Parser
from .loading import DEFAULT, load, set_threads
from .records import to_record

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def parse(
    frame: "DataFrame",
    column: str = "text",
    *,
    model: str = DEFAULT,
    main_event: str | None = None,
    threads: int = 1,
) -> "DataFrame":
    """Add the columns `frames` and `scripts`, which are null where the text is.

    `model` must be installed, or be a folder, on every worker. An inducer that is given its main
    event takes `main_event`, or the column of that name. `threads` are those of one task.
    """
    if not find_spec("pyspark"):
        raise MissingExtraError('Spark needs pip install ".[spark]" in the checkout.')
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StringType, StructType

    from .io.arrow import RESULTS

    if column not in frame.columns:
        raise InputError(f"no column {column!r}; the DataFrame has {frame.columns}")
    if not isinstance(kind := frame.schema[column].dataType, StringType):
        raise InputError(f"the column {column!r} holds {kind.simpleString()}, not strings")
    if taken := [name for name in frame.columns if name.lower() in RESULTS.names]:
        raise InputError(f"the result would overwrite the column {taken[0]!r}; rename or drop it")

    # Columns go by position, because a name may hold a dot or occur twice.
    names = {name: str(i) for i, name in enumerate(frame.columns)}
    inputs = {"text": names[column]} | {n: names[n] for n in ("main_event",) if n in names}
    numbered = frame.toDF(*map(str, range(len(frame.columns))))

    def run(batches: Iterator[Any]) -> Iterator[Any]:
        parser = _parser(str(model), main_event, threads)
        return (_with_results(parser, batch, inputs) for batch in batches)

    schema = StructType([*numbered.schema, *from_arrow_schema(RESULTS)])
    return numbered.mapInArrow(run, schema).toDF(*frame.columns, *RESULTS.names)


@cache
def _parser(model: str, main_event: str | None, threads: int) -> Parser:
    """Spark keeps a Python worker from task to task, so each loads the pipeline once."""
    nlp = load(model)
    set_threads(nlp, threads)
    return Parser(nlp, main_event)


def _with_results(parser: Parser, batch: Any, inputs: dict[str, str]) -> Any:
    import pyarrow as pa

    from .io.arrow import RESULTS

    rows = batch.select(list(inputs.values())).rename_columns(list(inputs)).to_pylist()
    parts = []
    for some in minibatch(rows, parser.nlp.batch_size):
        items = [Item("", row["text"], row) for row in some if row["text"] is not None]
        with parser.docs(items) as docs:
            found = map(to_record, docs)
            records = [{} if row["text"] is None else next(found) for row in some]
        parts.append(pa.Table.from_pylist(records, RESULTS))
    results = pa.concat_tables(parts or [RESULTS.empty_table()])
    for field, values in zip(RESULTS, results.columns, strict=True):
        batch = batch.append_column(field, values.combine_chunks())
    return batch
