"""The main job: its speed, and its memory."""

import os
import random
from pathlib import Path

from .data import Data, written
from .measure import OUT, Command, Table, Time, count, in_turn, manifest, output, peer, seconds, timed

COLUMNS = ("Job", "Times", "Ratio", "Target")
METHOD = (
    "A time is the wall time of the whole process: the median and the range of five runs (three of a peer),\n"
    "after one that is not counted. A run of over 20 s stands alone.\n"
    "Output goes to the page cache, and the last run's is removed just before."
)
MPIRUN: Command = ["mpirun", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1", "-np"]


def against(table: Table, what: str, ours: Command, peers: dict[str, Command], least: float, check: bool) -> Time:
    """Adds how many times as fast as the fastest peer we are. With `check`, all must write the same lines."""
    times, sums = {}, set()
    for name, command in {"tallygram": ours, **peers}.items():
        times[name] = timed(command, 5 if name == "tallygram" else 3)
        if check:
            sums.add(output(peer("fingerprint", OUT)))
    if len(sums) > 1:
        raise SystemExit(f"{what}: the results differ: {sums}")
    shown = "; ".join(f"{name} {time}" for name, time in times.items())
    table.ratio(
        what + (", same lines" if check else ""),
        shown,
        min(times[name] / times["tallygram"] for name in peers),
        least=least,
    )
    return times["tallygram"]


def both(text: Path, longest: str, form: str) -> dict[str, Command]:
    return {name: peer(f"{name.lower()}_count", text, OUT, longest, form) for name in ["DuckDB", "Polars"]}


def speed(data: Data) -> None:
    table, text = Table("Counting", *COLUMNS), data.tokenized()
    start = data.start(text, 16_000_000)
    against(table, "`-n 1-5`, 62 MB pre-tokenized", count(text, "--pretokenized"), both(text, "5", "tsv"), 6, True)
    ours = count(start, "--pretokenized", "-n", "all")
    against(table, "`-n all`, its first 16 MB", ours, both(start, "2000", "tsv"), 4, True)
    ordinary, tokenized = in_turn([count(data.plain()), count(text, "--pretokenized")], 9)
    table.ratio("Ordinary text over pre-tokenized", f"{ordinary}; {tokenized}", ordinary / tokenized, most=1.4)
    empty = written("empty.txt", list)
    for what, files in [("compressed", data.packed), ("plain", data.all_plain())]:
        ranks, threads, startup = in_turn(
            [[*MPIRUN, "2", *count(*files)], count(*files), [*MPIRUN, "2", *count(empty)]]
        )
        ratio = (ranks.median - startup.median) / threads.median
        shown = f"{ranks}; start-up {startup}; threads {threads}"
        table.ratio(f"`mpirun -np 2` less start-up over two threads, 254 MB {what}", shown, ratio, most=1.15)
    small = timed(count(data.start(data.plain(), 20_000)), 21)
    table.ratio("A 20 KB file, in ms", str(small), small.median * 1000, most=15)
    table.save("speed", METHOD + "\nThe ratio against peers is to the faster one. The aim for it is 10.")


def peak(command: Command) -> tuple[float, int]:
    """The time, and the highest peak of resident memory of any rank."""
    return seconds(command), max(rank["peak_memory"] for rank in manifest()["ranks"])


def memory(data: Data) -> None:
    table, budget = Table("Memory", "Job", "Measured", "Ratio", "Target"), 128 << 20
    tight = ["--memory", "128M"]

    def bounded(what: str, command: Command) -> int:
        time, bytes_ = peak(command)
        table.ratio(f"Peak over budget: {what}", f"{bytes_ / 2**20:.0f} MiB, {time:.1f} s", bytes_ / budget, most=1.15)
        return bytes_

    bounded("254 MB compressed", count(*data.packed, *tight))
    small, roomy = in_turn([count(*data.packed, *tight), count(*data.packed)], 3)
    table.ratio("Time over that with the default budget", f"{small}; {roomy}", small / roomy, most=2)
    pruned = [*tight, "--min-count", "2"]
    for what, once, tenfold in [
        ("25 MB to 254 MB", count(data.start(data.plain(), 25_400_000), *tight), count(*data.all_plain(), *tight)),
        (
            "254 MB to 2,540 MB (synthetic), `--min-count 2`",
            count(*data.all_plain(), *pruned),
            count(*data.grown(10), *pruned),
        ),
    ]:
        short, long = timed(once, 3), timed(tenfold, 1)
        high = manifest()["ranks"][0]["peak_memory"]
        table.ratio(f"Time for ten times the input: {what}", f"{short}; {long}", long / short, most=12)
        low = peak(once)[1]
        table.row(
            f"Peak for ten times the input: {what}",
            f"{low / 2**20:.1f} MiB; {high / 2**20:.1f} MiB",
            f"{high / low:.2f}",
            "no more",
        )
    rng = random.Random(0)
    distinct = written(
        "distinct.txt", lambda: (f"{rng.getrandbits(64):x}{' ' if n % 20 else chr(10)}" for n in range(12_000_000))
    )
    longest = written(
        "longest.txt", lambda: (f"w{rng.randrange(10**6)}{' ' if n % 2000 else chr(10)}" for n in range(1, 100_001))
    )
    line = written(
        "line.txt", lambda: [(data.plain().read_text() + data.plain(1).read_text())[12:100_000_000].replace("\n", " ")]
    )
    bounded("12 million distinct words (synthetic)", count(distinct, *tight))
    bounded(
        "the full model of 50 sentences of 2,000 words (synthetic)",
        count(longest, "-n", "all", "--format", "model", *tight),
    )
    bounded("one line of 100 MB", count(line, "--pretokenized", *tight))
    bounded("`--per-doc`, one document of 100 MB", count(line, "--per-doc", *tight))
    bounded("`--doc-freq`, one document of 100 MB", count(line, "--doc-freq", *tight))
    own = peak([*MPIRUN, "16", *count(written("empty.txt", list))])[1]
    high = peak([*MPIRUN, "16", *count(*data.all_plain(), *tight)])[1]
    shown = f"{high / 2**20:.0f} MiB; on no input {own / 2**20:.0f} MiB"
    table.ratio("Highest peak of 16 ranks over budget plus MPI's own", shown, high / (budget + own), most=1)
    pipe = OUT.with_name("pipe")
    pipe.unlink(missing_ok=True)
    os.mkfifo(pipe)
    seconds(["sh", "-c", 'sleep 20 > "$0" & exec "$@"', pipe, *MPIRUN, "16", *count(pipe, "--parts", "1")])
    idle = max(rank["cpu_seconds"] for rank in manifest()["ranks"][1:]) / manifest()["seconds"]
    table.row("The busiest of 15 idle ranks, while rank 0 waits 20 s for input", f"{idle:.2%} of a core", "", "none")
    table.save(
        "memory",
        "The budget is `--memory 128M`. A peak is the process's own `VmHWM`.\n"
        + METHOD.replace("five runs (three of a peer)", "up to three runs"),
    )
