"""on_polars.py INPUT OUTPUT JOB LEAST_ORDER MOST_ORDER MIN_COUNT THREADS [FORMAT]

Of the queries that were tried, these are the fastest. Both run one group_by for each order: of
categorical words for a few orders, and of strings that grow word by word for higher orders.
"""

import os
import sys
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = sys.argv[7] if len(sys.argv) > 7 else "1"

import polars as pl


def read_words(folder: str, doc: list[str]) -> pl.DataFrame:
    """Each word, with the number of words from it to the end of its sentence."""
    files = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    lines = pl.scan_csv(files, has_header=False, separator="\t", quote_char=None, schema={"s": pl.String}, glob=False)
    is_tag = pl.col("s").str.starts_with("<")
    if doc:
        name = pl.when(is_tag).then("s").str.extract(r'"(\d+)"').cast(pl.Int32)
        lines = lines.with_columns(doc=name.forward_fill())
    sentences = lines.filter(~is_tag).select(*doc, w=pl.col("s").str.split(" ")).collect()
    left = pl.int_ranges(pl.col("w").list.len(), 0, -1, dtype=pl.Int32)
    return sentences.with_columns(left=left).explode("w", "left")


def count(folder: str, out: Path, job: str, orders: range, min_count: int, form: str = "tsv") -> None:
    def counted(frame: pl.LazyFrame, keys: list[str]) -> pl.LazyFrame:
        counts = frame.group_by(*doc, *keys).len()
        return counts.filter(pl.col("len") >= min_count) if min_count > 1 else counts

    def sink(frame: pl.LazyFrame, n: int) -> None:
        path = out / str(n)
        if form == "tsv":
            frame.sink_csv(path, separator="\t", include_header=False, quote_style="never", maintain_order=False)
        elif form == "ipc":
            frame.sink_ipc(path, compression="uncompressed", maintain_order=False)
        else:
            frame.sink_parquet(path, compression="snappy", maintain_order=False)

    out.mkdir()
    doc = ["doc"] if job == "per-article" else []
    words = read_words(folder, doc)
    if orders[-1] <= 5:
        coded = words.with_columns(pl.col("w").cast(pl.Categorical)).lazy()
        del words
        for n in orders:
            shifted = {f"w{i}": pl.col("w").shift(-i) for i in range(n)}
            counts = counted(coded.select(*doc, "left", **shifted).filter(pl.col("left") >= n), list(shifted))
            ngram = pl.concat_str([pl.col(w).cast(pl.String) for w in shifted], separator=" ")
            sink(counts.select(*doc, ngram, "len"), n)
        return
    ngrams, n = words.with_row_index("start").rename({"w": "ngram"}), 1
    while len(ngrams) and n <= orders[-1]:
        if n in orders:
            sink(counted(ngrams.lazy(), ["ngram"]), n)
        ngrams = ngrams.filter(pl.col("left") > n)
        ngrams = ngrams.with_columns(
            ngram=pl.concat_str("ngram", words["w"].gather(ngrams["start"] + n), separator=" ")
        )
        n += 1


if len(sys.argv) == 1:
    print("Polars", pl.__version__)
else:
    folder, out, job, least, most, min_count = sys.argv[1:7]
    count(folder, Path(out), job, range(int(least), int(most) + 1), int(min_count), *sys.argv[8:])
