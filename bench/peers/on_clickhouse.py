"""on_clickhouse.py INPUT OUTPUT JOB LEAST_ORDER MOST_ORDER MIN_COUNT THREADS

This is the fastest of the queries that were tried. It stores each sentence once, with the offsets of its words, and
runs one GROUP BY for each order over substrings of the sentences. For example, "to be or" has the offsets
[0, 3, 6, 9], and its bigrams are the substrings between offsets 0 and 6, and between 3 and 9, without the last space.

Joining slices of an array of words is as fast for bigrams, and slower for higher orders. So is arrayShingles.
Counting hashes first, to drop rare n-grams early, gained nothing.
"""

import sys
from pathlib import Path

import chdb
from chdb.session import Session


def quoted(path: Path) -> str:
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def load_sentences(database: Session, folder: Path, doc: str) -> None:
    files = quoted(folder / "**")
    if doc:
        articles = f"file({files}, RawBLOB) array join splitByString('</doc>\\n', raw_blob) as article"
        numbered = f"select toUInt32OrZero(splitByChar('\"', article, 2)[2]) doc, article from {articles}"
        lines = f"({numbered}) array join splitByChar('\\n', article) as line"
    else:
        lines = f"file({files}, LineAsString)"
    sizes = "arrayMap(word -> length(word) + 1, splitByChar(' ', line))"
    offsets = f"arrayPushFront(arrayCumSum({sizes}), 0)::Array(UInt32)"
    database.query(
        f"create table sentences engine = Memory as select {doc} line, {offsets} offsets "
        f"from {lines} where line != '' and not startsWith(line, '<')"
    )


def ngrams(n: int, doc: str) -> str:
    if n == 1:
        return f"select {doc} arrayJoin(splitByChar(' ', line)) ngram from sentences"
    return (
        f"select {doc} substring(line, start + 1, stop - start - 1) ngram "
        f"from (select * from sentences where length(offsets) > {n}) "
        f"array join arraySlice(offsets, 1, length(offsets) - {n}) as start, arraySlice(offsets, {n + 1}) as stop"
    )


def count(folder: Path, out: Path, job: str, least: int, most: int, min_count: int, threads: int) -> None:
    database = Session()
    # A thread reads whole blocks of the table, so small blocks keep all threads busy.
    database.query(
        f"set max_threads = {threads}, max_insert_threads = {threads}, max_block_size = 8192, "
        "min_insert_block_size_rows = 2048, min_insert_block_size_bytes = 0"
    )
    doc = "doc, " if job == "per-article" else ""
    load_sentences(database, folder, doc)
    longest = int(database.query("select max(length(offsets) - 1) from sentences", "CSV").bytes())
    having = f"having count() >= {min_count}" if min_count > 1 else ""
    out.mkdir()
    for n in range(least, min(most, longest) + 1):
        counts = f"select {doc} ngram, count() from ({ngrams(n, doc)}) group by {doc} ngram {having}"
        database.query(f"insert into function file({quoted(out / str(n))}, TSVRaw) {counts}")
    database.close()


if len(sys.argv) == 1:
    print(f"ClickHouse {chdb.engine_version} (chDB {chdb.__version__})")
else:
    count(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], *map(int, sys.argv[4:]))
