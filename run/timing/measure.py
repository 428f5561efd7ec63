"""Runs commands, and writes down what they took."""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["TALLYGRAM_PROGRAM"]
TARGET = Path(os.environ["TALLYGRAM_TARGET"])
WORK = TARGET / "bench"
OUT = WORK / "out"

Command = list[str | Path]


def tallygram(*arguments: str | Path) -> Command:
    return [PROGRAM, "-q", *arguments]


def count(*arguments: str | Path) -> Command:
    return tallygram("count", *arguments, "-o", OUT)


def peer(*arguments: str | Path) -> Command:
    return [sys.executable, "-B", Path(__file__).with_name("peers.py"), *arguments]


def output(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def clear() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)


def manifest(folder: Path = OUT) -> Any:
    return json.loads((folder / "_manifest.json").read_text())


def seconds(command: Command) -> float:
    """The wall time of the whole process, which starts with an empty output folder."""
    clear()
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


@dataclass
class Time:
    median: float
    least: float
    most: float

    def __str__(self) -> str:
        scale, unit = (1000, "ms") if self.median < 0.1 else (1, "s")
        return f"{self.median * scale:.3g} {unit} ({self.least * scale:.3g} to {self.most * scale:.3g})"

    def __truediv__(self, other: "Time") -> float:
        return self.median / other.median


def timed(command: Command, runs: int = 5) -> Time:
    """One run warms the caches, and the others count. A very long one needs no warming, and stands alone."""
    first = seconds(command)
    times = [first] if first > 20 else [seconds(command) for _ in range(runs)]
    return Time(statistics.median(times), min(times), max(times))


def in_turn(commands: Iterable[Command], runs: int = 5) -> list[Time]:
    """Times commands in alternation, so that a slow spell of the machine falls on all of them."""
    listed = list(commands)
    rounds = [[seconds(command) for command in listed] for _ in range(runs + 1)][1:]
    return [Time(statistics.median(times), min(times), max(times)) for times in zip(*rounds, strict=True)]


class Table:
    """The page of one suite in bench-results/."""

    def __init__(self, title: str, *columns: str) -> None:
        self.title = title
        self.lines = ["| " + " | ".join(columns) + " |", "|" + "---|" * len(columns)]

    def row(self, *cells: object) -> None:
        self.lines.append("| " + " | ".join(map(str, cells)) + " |")
        print(self.lines[-1], flush=True)

    def ratio(self, what: str, times: str, ratio: float, *, least: float = 0, most: float = 0) -> None:
        target = f"at least {least:g}" if least else f"at most {most:g}"
        met = ratio >= least if least else ratio <= most
        self.row(what, times, f"{ratio:.2f}", target + ("" if met else ": **missed**") if least or most else "none")

    def save(self, suite: str, method: str) -> None:
        info = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next((line.split(": ")[1] for line in info if "model name" in line), platform.machine())
        commit = output(["git", "-C", ROOT, "describe", "--always"]).strip()
        made = (
            f"Made by `run/bench WIKIPEDIA {suite}` at commit {commit}, on {os.cpu_count()} cores of an {processor},\n"
            f"with tallygram {output([PROGRAM, '--version']).split(maxsplit=1)[1].strip()}, "
            f"DuckDB {version('duckdb')} and Polars {version('polars')}."
        )
        page = "\n\n".join([f"# {self.title}", "\n".join(self.lines), method, made])
        (ROOT / "bench-results" / f"{suite}.md").write_text(page + "\n")
