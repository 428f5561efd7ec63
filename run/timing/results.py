"""Formats, and questions to results."""

import random
import shutil
from pathlib import Path

from .counting import COLUMNS, METHOD, against, both, peak
from .data import Data
from .measure import OUT, WORK, Command, Table, count, manifest, output, peer, seconds, tallygram, timed


def stored(name: str, command: Command | None = None) -> Path:
    """Keeps the result of a command, or else of the last one."""
    if command:
        seconds(command)
    shutil.rmtree(WORK / name, ignore_errors=True)
    return OUT.rename(WORK / name)


def results(data: Data) -> None:
    table, text = Table("Formats and questions", *COLUMNS), data.tokenized()
    start, full = data.start(text, 16_000_000), ["-n", "all", "--format", "model"]
    seconds(count(data.plain(), *full))
    size, ngrams = (
        sum(path.stat().st_size for path in OUT.iterdir()),
        sum(order["distinct"] for order in manifest()["orders"]),
    )
    table.ratio(
        "Bytes for each n-gram in the full model of 64 MB, with indexes",
        f"{size:,} bytes; {ngrams:,} n-grams",
        size / ngrams,
        most=4,
    )
    peers = {f"{name}, Parquet": command for name, command in both(start, "2000", "parquet").items()}
    peers["Polars, Arrow"] = peer("polars_count", start, OUT, "2000", "ipc")
    against(table, "The full model of 16 MB as `model`", count(start, "--pretokenized", *full), peers, 8, False)
    ours, duckdb = count(text, "--pretokenized", "--format", "parquet"), peer("duckdb_count", text, OUT, "5", "parquet")
    against(table, "Counting 62 MB to Parquet", ours, {"DuckDB": duckdb}, 4, False)

    first, second = stored("first", count(data.plain(0))), stored("second", count(data.plain(1)))
    if output(tallygram("top", first)) != output(peer("duckdb_top", first)):
        raise SystemExit("top differs from DuckDB's")
    against(table, "`top` of 660 MB of TSV", tallygram("top", first), {"DuckDB": peer("duckdb_top", first)}, 3, False)
    ours, duckdb = tallygram("merge", first, second, "-o", OUT), peer("duckdb_merge", first, second, OUT)
    against(table, "`merge` of two such results", ours, {"DuckDB": duckdb}, 5, True)

    time, bytes_ = peak(count(*data.packed, *full, "--memory", "1G"))
    table.ratio(
        "Peak over `--memory 1G`, for the full model of 254 MB",
        f"{bytes_ / 2**20:.0f} MiB, {time:.1f} s",
        bytes_ / 2**30,
        most=1.15,
    )
    model, parts = stored("first"), stored("second", count(*data.packed))
    rng, sentences, phrases = random.Random(0), text.read_text().splitlines(), WORK / "phrases.txt"
    for what, folder, longest in [("the full model of 254 MB", model, 20), ("its orders 1 to 5 as TSV", parts, 5)]:
        one = timed(tallygram("lookup", folder, "of the United States"), 21)
        table.ratio(f"One lookup in {what}, in ms", str(one), one.median * 1000, most=10)
        chosen = (rng.choice(sentences).split() for _ in range(100_000))
        phrases.write_text(
            "".join(" ".join(words[rng.randrange(len(words)) :][: rng.randint(1, longest)]) + "\n" for words in chosen)
        )
        batch = timed(["sh", "-c", '"$@" < "$0"', phrases, *tallygram("lookup", folder)])
        table.ratio(f"100,000 phrases in {what}, in s", str(batch), batch.median, most=5)
    one = timed(
        tallygram(
            "lookup", stored("first", count(*data.all_plain(), *full, "--per-doc")), "--doc", "Anarchism", "the state"
        ),
        21,
    )
    table.ratio("One lookup in one of 15,044 full models, in ms", str(one), one.median * 1000, most=10)
    shutil.rmtree(model)
    shutil.rmtree(parts)
    table.save("results", METHOD)
