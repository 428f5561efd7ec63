"""The examples of the typed layer."""

import random
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from .counting import COLUMNS, METHOD, MPIRUN
from .data import Data, written
from .measure import OUT, TARGET, Command, Table, output, peer, timed


def example(name: str, *arguments: str | Path) -> Command:
    return [TARGET / "release/examples" / name, *arguments, "-q", "-o", OUT]


def inputs(rows: int) -> dict[str, list[str | Path]]:
    """Random inputs of about this many lines for each example."""
    pick, size = random.Random(rows).randrange, rows // 10

    def file(name: str, head: str, line: Callable[[int], str], count: int = rows) -> Path:
        def lines() -> Iterable[str]:
            yield head
            yield from map(line, range(count))

        return written(f"{rows}-{name}", lines)

    banner = "%%MatrixMarket matrix {} real general\n"
    head = banner.format("coordinate") + f"{size * 5} {size * 5} {rows}\n"
    matrix = file("a.mtx", head, lambda _: f"{pick(size * 5) + 1} {pick(size * 5) + 1} {pick(999) / 8}\n")
    vector = file("x.mtx", banner.format("array") + f"{size * 5} 1\n", lambda _: f"{pick(999) / 8}\n", size * 5)
    customers = file("customers.csv", "customer,city\n", lambda n: f"{n},city {pick(500)}\n", size)
    sales, more = (
        file(name, "customer,amount\n", lambda _: f"{pick(size)},{pick(999) / 4}\n")
        for name in ["sales.csv", "more.csv"]
    )
    return {
        "matrix_vector": [matrix, vector],
        "matrix_multiply": [matrix, matrix],
        "sales_by_city": [customers, sales],
        "relational": [sales, "--intersect", more],
        "pagerank": [file("edges.txt", "", lambda _: f"{pick(size * 9 // 10)} {pick(size)}\n")],
    }


def jobs(data: Data) -> None:
    table, text = Table("The examples", *COLUMNS), data.tokenized()
    ours = timed(example("word_count", text))
    expected = output(peer("fingerprint", OUT))
    pipeline = "export LC_ALL=C; tr -s ' ' '\\n' < \"$0\" | sort -S 50% | uniq -c > \"$1/counts\""
    unix = timed(["sh", "-c", pipeline, text, OUT], 3)
    table.ratio("Word count of 62 MB, against `tr`, `sort` and `uniq -c`", f"{ours}; {unix}", unix / ours, least=2)
    output([sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "pyspark==4.3.0"])
    spark = timed(peer("spark_word_count", text, OUT), 3)
    if output(peer("fingerprint", OUT)) != expected:
        raise SystemExit("the word count differs from Spark's")
    table.ratio("The same, against Spark 4.3.0, same lines", f"{ours}; {spark}", spark / ours, least=5)
    texts: list[list[str | Path]] = [[data.start(data.plain(), 20_000)], [*data.all_plain()]]
    for rows, text_files in zip([1000, 2_000_000], texts, strict=True):
        for name, arguments in {"word_count": text_files, "inverted_index": text_files, **inputs(rows)}.items():
            size = sum(path.stat().st_size for path in set(arguments) if isinstance(path, Path))
            alone, ranks = (timed([*launcher, *example(name, *arguments)], 1) for launcher in [[], [*MPIRUN, "2"]])
            table.row(
                f"`{name}`, {size / 1e6:.3g} MB",
                f"alone {alone.median:.3g} s; `mpirun -np 2` {ranks.median:.3g} s",
                "",
                "",
            )
    table.save(
        "jobs",
        METHOD
        + "\nThe rows with no target are one run each, on Wikipedia or on random (synthetic) numbers. Spark needs Java.",
    )
