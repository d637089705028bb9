"""Real local Spark, with two worker processes."""

import os
import shutil
import sys

import pytest
from pyspark import TaskContext
from pyspark.sql import SparkSession

from spacy_scriptframe import InputError, spark, to_record

TEXTS = ["Okonjo headed home after Müller had crossed.", None, "", "Osei should have scored.", None]


@pytest.fixture(scope="module")
def session():
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "3",
        }
        # Two tasks at a time, and two attempts for each.
        with (
            SparkSession.builder.master("local[2,2]").config(map=settings).getOrCreate() as session
        ):
            yield session


@pytest.fixture
def frame(session):
    return session.createDataFrame(list(enumerate(TEXTS * 4)), "id long, text string")


def assert_as_pipe(nlp, parsed):
    rows = sorted((row.asDict(recursive=True) for row in parsed.collect()), key=lambda r: r["id"])
    assert [row["text"] for row in rows] == TEXTS * 4
    for row in rows:
        for step in (step for script in row["scripts"] or () for step in script["steps"]):
            assert step.pop("repeats") is None
        wanted = {} if row["text"] is None else to_record(next(nlp.pipe([row["text"]])))
        assert (row["frames"], row["scripts"]) == (wanted.get("frames"), wanted.get("scripts"))


def test_results_equal_those_of_pipe_and_are_typed(nlp, frame):
    parsed = spark.parse(frame)
    assert_as_pipe(nlp, parsed)
    roles = parsed.selectExpr("inline(frames)").selectExpr("inline(roles)")
    assert dict(roles.dtypes)["start"] == "int"
    assert spark.parse(frame.toDF("match.id", "text")).columns[0] == "match.id"


def test_a_worker_loads_the_pipeline_once(frame):
    def loads(batches):
        import pyarrow as pa

        list(batches)
        yield pa.record_batch({"pid": [os.getpid()], "loads": [spark._parser.cache_info().misses]})

    spark.parse(frame.repartition(6)).collect()
    rows = frame.repartition(6).mapInArrow(loads, "pid long, loads long").collect()
    assert len({row.pid for row in rows}) >= 2
    assert max(row.loads for row in rows) == 1


def test_a_failed_task_is_retried_without_loss(nlp, frame, tmp_path):
    def fail_once(batches):
        for batch in batches:
            yield batch
            if TaskContext.get().attemptNumber() == 0:
                (tmp_path / "failed").touch()
                raise RuntimeError("the first attempt fails")

    parsed = spark.parse(frame)
    assert_as_pipe(nlp, parsed.mapInArrow(fail_once, parsed.schema))
    assert (tmp_path / "failed").exists()


def test_a_wrong_column_is_named_before_any_task_runs(frame):
    for column, message in (("body", "no column 'body'"), ("id", "holds bigint")):
        with pytest.raises(InputError, match=message):
            spark.parse(frame, column)
    with pytest.raises(InputError, match="overwrite the column 'Frames'"):
        spark.parse(frame.withColumnRenamed("id", "Frames"))
