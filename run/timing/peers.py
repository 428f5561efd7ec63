"""The peers' jobs, each as a process: python peers.py JOB ARGUMENTS...

Of the queries that were tried, these are the fastest. All run one GROUP BY for each order. DuckDB
does best when it unnests shifted slices of each sentence, and Polars when it groups by categorical
words for a few orders, and grows strings word by word for the full model.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

TSV = "format csv, delimiter '\t', quote '', header false"
RAW = "delim = '\t', quote = '', escape = '', header = false, auto_detect = false"


def connect() -> Any:
    import duckdb

    database = duckdb.connect()
    database.execute("set preserve_insertion_order = false; set enable_progress_bar = false")
    return database


def copy(database: Any, query: str, path: Path, form: str) -> None:
    options = TSV if form == "tsv" else "format parquet"
    database.execute(f"copy ({query}) to ? ({options}, per_thread_output true)", [str(path)])


def duckdb_count(text: str, out: str, longest: str, form: str, scope: str = "corpus") -> None:
    """For a model of each document, the lines of `text` are: name, tab, sentence."""
    database, doc = connect(), "doc, " if scope == "per-doc" else ""
    columns = "{'doc': 'varchar', 's': 'varchar'}" if doc else "{'s': 'varchar'}"
    lines = f"read_csv(?, columns = {columns}, {RAW})"
    database.execute(f"create table sentences as select {doc} string_split(s, ' ') w from {lines}", [text])
    (most,) = database.execute("select max(len(w)) from sentences").fetchone()
    for n in range(1, min(int(longest), most) + 1):
        if n <= 5:
            words = ", ".join(f"unnest(w[{i + 1}:len(w) - {n - 1 - i}])" for i in range(n))
            ngrams = f"select {doc} concat_ws(' ', {words}) ngram from sentences where len(w) >= {n}"
        else:
            starts = f"select {doc} w, unnest(range(1, len(w) - {n} + 2)) i from sentences where len(w) >= {n}"
            ngrams = f"select {doc} array_to_string(w[i:i + {n - 1}], ' ') ngram from ({starts})"
        copy(database, f"select {doc} ngram, count(*) from ({ngrams}) group by all", Path(out, str(n)), form)


def polars_count(text: str, out: str, longest: str, form: str) -> None:
    import polars as pl

    def sink(frame: Any, n: int) -> None:
        path = Path(out, str(n))
        if form == "tsv":
            frame.sink_csv(path, separator="\t", include_header=False, quote_style="never", maintain_order=False)
        elif form == "ipc":
            frame.sink_ipc(path, compression="uncompressed", maintain_order=False)
        else:
            frame.sink_parquet(path, compression="snappy", maintain_order=False)

    lines = pl.read_csv(text, has_header=False, separator="\t", quote_char=None, schema={"s": pl.String})
    left = pl.int_ranges(pl.col("w").list.len(), 0, -1, dtype=pl.Int32)
    words = lines.select(w=pl.col("s").str.split(" ")).with_columns(left=left).explode("w", "left")
    if int(longest) <= 5:
        coded = words.with_columns(pl.col("w").cast(pl.Categorical)).lazy()
        for n in range(1, int(longest) + 1):
            shifted = {f"w{i}": pl.col("w").shift(-i) for i in range(n)}
            counts = coded.select("left", **shifted).filter(pl.col("left") >= n).group_by(*shifted).len()
            sink(counts.select(pl.concat_str([pl.col(w).cast(pl.String) for w in shifted], separator=" "), "len"), n)
        return
    ngrams, n = words.with_row_index("start").rename({"w": "ngram"}), 1
    while len(ngrams):
        sink(ngrams.lazy().group_by("ngram").len(), n)
        ngrams = ngrams.filter(pl.col("left") > n)
        ngrams = ngrams.with_columns(
            ngram=pl.concat_str("ngram", words["w"].gather(ngrams["start"] + n), separator=" ")
        )
        n += 1


COUNTS = f"read_csv(?, columns = {{'ngram': 'varchar', 'count': 'ubigint'}}, {RAW})"


def duckdb_top(folder: str) -> None:
    query = f"select * from {COUNTS} order by count desc, ngram limit 20"
    for ngram, count in connect().execute(query, [f"{folder}/part-*"]).fetchall():
        print(ngram, count, sep="\t")


def duckdb_merge(first: str, second: str, out: str) -> None:
    database = connect()
    database.execute("set variable parts = ?", [[f"{first}/part-*", f"{second}/part-*"]])
    parts = COUNTS.replace("?", "getvariable('parts')")
    copy(database, f"select ngram, sum(count) from {parts} group by ngram", Path(out, "sum"), "tsv")


def spark_word_count(text: str, out: str) -> None:
    """All of the work is on the JVM: there is no Python function in the query."""
    from pyspark.sql import SparkSession, functions

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    words = spark.read.text(text).select(functions.explode(functions.split("value", " ")).alias("word"))
    lines = words.groupBy("word").count().select(functions.concat_ws("\t", "word", "count"))
    lines.write.text(str(Path(out, "counts")))


def fingerprint(folder: str) -> None:
    """Prints the number of lines in all files, and a checksum that ignores their order."""
    files = [str(path) for path in Path(folder).rglob("[!_.]*") if path.is_file() and path.stat().st_size]
    lines = f"read_csv(?, columns = {{'line': 'varchar'}}, {RAW.replace(chr(9), chr(1))})"
    print(*connect().execute(f"select count(*), sum(hash(line)) from {lines}", [files]).fetchone())


JOBS: list[Callable[..., None]] = [duckdb_count, polars_count, duckdb_top, duckdb_merge, spark_word_count, fingerprint]

if __name__ == "__main__":
    {job.__name__: job for job in JOBS}[sys.argv[1]](*sys.argv[2:])
