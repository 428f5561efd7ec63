"""The inputs, each made once from the Wikipedia files."""

import json
import random
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow
import pyarrow.parquet

from .measure import WORK, tallygram


def made(name: str, make: Callable[[Path], object]) -> Path:
    path = WORK / name
    if not path.exists():
        draft = path.with_name("draft-" + name)
        make(draft)
        draft.rename(path)
    return path


def written(name: str, pieces: Callable[[], Iterable[str]]) -> Path:
    def make(path: Path) -> None:
        with path.open("w") as file:
            file.writelines(pieces())

    return made(name, make)


class Data:
    def __init__(self, wikipedia: Path) -> None:
        WORK.mkdir(parents=True, exist_ok=True)
        self.wikipedia = wikipedia
        self.packed = sorted(wikipedia.glob("enwiki-*.txt.zst"))

    def plain(self, number: int = 0) -> Path:
        return made(
            f"enwiki-{number}.txt", lambda path: path.write_bytes(pyarrow.input_stream(self.packed[number]).read())
        )

    def all_plain(self) -> list[Path]:
        return [self.plain(number) for number in range(len(self.packed))]

    def tokenized(self, number: int = 0, *flags: str) -> Path:
        command = tallygram("tokenize", self.packed[number], *flags)
        name = f"tokenized-{number}{''.join(flags)}.txt"
        return made(name, lambda path: subprocess.run(command, check=True, stdout=path.open("w")))

    def start(self, source: Path, size: int) -> Path:
        """The whole lines in the first bytes of a file."""
        name = f"{size}-of-{source.name}"
        return made(name, lambda path: path.write_bytes(source.open("rb").read(size).rpartition(b"\n")[0] + b"\n"))

    def articles(self, sources: Iterable[Path]) -> Iterator[tuple[str, str]]:
        for source in sources:
            yield from re.findall(
                r'^<doc [^\n]*title="([^\n]*)">\n(.*?)^</doc>', source.read_text(), re.DOTALL | re.MULTILINE
            )

    def named_sentences(self) -> Path:
        articles = self.articles([self.tokenized(0, "--keep-docs")])
        lines = (
            f"{title.replace('&amp;', '&').replace('&quot;', chr(34))}\t{line}\n"
            for title, text in articles
            for line in text.splitlines()
        )
        return written("named-sentences.tsv", lambda: lines)

    def files(self, name: str, texts: Iterable[str]) -> Path:
        def make(folder: Path) -> None:
            for number, text in enumerate(texts):
                path = folder / f"{number // 1000:03}" / f"{number:06}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)

        return made(name, make)

    def jsonl(self) -> Path:
        articles = self.articles(self.all_plain())
        return written(
            "all.jsonl", lambda: (json.dumps({"id": title, "text": text}) + "\n" for title, text in articles)
        )

    def parquet(self) -> Path:
        def make(path: Path) -> None:
            titles, texts = zip(*self.articles(self.all_plain()), strict=True)
            pyarrow.parquet.write_table(pyarrow.table({"id": titles, "text": texts}), path, row_group_size=1000)

        return made("all.parquet", make)

    def grown(self, copies: int) -> list[Path]:
        """Synthetic: the text again and again, each time with its lower-case letters swapped
        around. Each copy has the statistics of the real text, and shares almost no n-gram with it."""

        def swapped(source: Path, copy: int) -> bytes:
            letters = b"abcdefghijklmnopqrstuvwxyz"
            table = bytes.maketrans(letters, bytes(random.Random(copy).sample(letters, len(letters))))
            lines = source.read_bytes().splitlines(keepends=True)
            return b"".join(line if line.startswith((b"<doc ", b"</doc>")) else line.translate(table) for line in lines)

        def one(source: Path, copy: int) -> Path:
            return made(f"copy-{copy}-of-{source.name}", lambda path: path.write_bytes(swapped(source, copy)))

        return self.all_plain() + [one(source, copy) for copy in range(1, copies) for source in self.all_plain()]
