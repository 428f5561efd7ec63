"""Per-document models, and the forms of input."""

from itertools import islice

from .counting import COLUMNS, METHOD, against
from .data import Data, written
from .measure import OUT, Table, count, in_turn, manifest, peer, seconds, tallygram, timed


def corpora(data: Data) -> None:
    table = Table("Documents and input forms", *COLUMNS)
    ours = count(data.tokenized(0, "--keep-docs"), "--pretokenized", "--per-doc")
    duckdb = peer("duckdb_count", data.named_sentences(), OUT, "5", "tsv", "per-doc")
    against(table, "`--per-doc -n 1-5`, 62 MB pre-tokenized", ours, {"DuckDB": duckdb}, 8, True)
    texts = [text for _, text in data.articles(data.all_plain())]
    lines = "".join(texts).splitlines(keepends=True)
    pieces = ("".join(lines[n * len(lines) // 209_716 : (n + 1) * len(lines) // 209_716]) for n in range(209_716))
    cases = [
        ("15,044 files", count(data.files("articles", texts)), 1.15),
        ("the same text in 209,716 files of 1.2 KB", count(data.files("pieces", pieces)), 0),
        ("`--doc-freq`", count(*data.all_plain(), "--doc-freq"), 1.3),
        ("JSON Lines", count(data.jsonl()), 1.25),
        ("Parquet", count(data.parquet()), 1.25),
    ]
    base, *times = in_turn([count(*data.all_plain()), *(command for _, command, _ in cases)], 3)
    for (what, _, most), time in zip(cases, times, strict=True):
        table.ratio(f"Over 254 MB in four files: {what}", f"{time}; {base}", time / base, most=most)
    grown = data.grown(14)
    many = data.files("many-articles", (text for _, text in islice(data.articles(grown), 209_716)))
    rates = []
    for files in [[many], grown]:
        took = seconds(count(*files, "--min-count", "2"))
        rates.append(manifest()["input"]["counts"]["bytes"] / 1e6 / took)
    what = "For each byte, 209,716 articles as files (3.5 GB, synthetic) over 56 large files, `--min-count 2`"
    table.ratio(what, f"{rates[0]:.1f} MB/s; {rates[1]:.1f} MB/s", rates[1] / rates[0], most=1.15)
    table.save("corpora", METHOD + "\nThe rows on 254 MB have three runs.")


def languages(data: Data) -> None:
    table = Table("Languages", "Language", "`tokenize`", "`count`", "`tokenize`, the article once")
    samples = {
        "english": data.start(data.plain(), 50_000),
        **{path.stem: path for path in sorted(data.wikipedia.glob("languages/*.txt"))},
    }
    for name, sample in samples.items():
        text = sample.read_text().removeprefix("<")
        path = written(f"repeated-{name}.txt", lambda text=text: [text + "\n"] * 400)  # type: ignore[misc]
        rates = [
            path.stat().st_size / 1e6 / timed(command, 3).median
            for command in [tallygram("tokenize", path), count(path)]
        ]
        table.row(name.title(), *(f"{rate:.0f} MB/s" for rate in rates), timed(tallygram("tokenize", sample)))
    note = "The rates are on one article of 50 KB, repeated 400 times (synthetic). Repetition flatters the languages\n"
    table.save("languages", note + "that put spaces between words, because each distinct piece is split only once.")
