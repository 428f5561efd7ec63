"""On the testbed: speedup, the cost of a lost worker, and a very large exchange."""

import os
import signal
import subprocess
import time
from pathlib import Path

from .data import Data
from .measure import OUT, PROGRAM, ROOT, Command, Table, clear, count, manifest, seconds

EMULATED = "The hosts are emulated: network namespaces on one machine, which share its disk cache and talk over TCP.\n"
GROWN = "The 1,015 MB are synthetic: the 254 MB of Wikipedia, and three copies with their letters swapped around."


# The hosts share one disk, and 10 GB of lines would time that.
PRUNED = ["--memory", "1G", "--min-count", "2"]


def on_hosts(hosts: int, flags: list[str], command: Command) -> Command:
    launch = 'exec "$0" "$TESTBED/hostfile" "$@"'
    return [ROOT / "run/testbed", "--hosts", str(hosts), *flags, "sh", "-c", launch, ROOT / "run/cluster", *command[1:]]


def sums() -> list[str]:
    return [part["file"]["checksum"] for part in manifest()["parts"]]


def speedup(data: Data) -> None:
    columns = ["Job", "Links", "Hosts", "Job time", "Start-up and exit", "Speedup", "Efficiency", "Sent for each byte"]
    table, files = Table("Speedup on slow hosts", *columns), data.grown(4)
    size = sum(file.stat().st_size for file in files)
    for job, flags in [("Corpus-wide", []), ("`--per-doc`", ["--per-doc"])]:
        command, alone = count(*files, *flags, *PRUNED), 0.0
        expected: list[str] = []
        shaped = [(hosts, "100mbit") for hosts in ([16] if flags else [8, 16])]
        for hosts, rate in [(1, ""), (2, ""), (4, ""), (8, ""), (16, ""), *shaped]:
            wall = seconds(on_hosts(hosts, ["--cpu", "0.1", *(["--rate", rate] if rate else [])], command))
            own, sent = manifest()["seconds"], sum(rank["bytes_sent"] for rank in manifest()["ranks"])
            alone, expected = alone or own, expected or sums()
            if sums() != expected:
                raise SystemExit(f"{hosts} hosts wrote other bytes than one")
            figures = [
                f"{own:.1f} s",
                f"{wall - own:.1f} s",
                f"{alone / own:.2f}",
                f"{alone / own / hosts:.1%}",
                f"{sent / size:.2f}",
            ]
            table.row(job, "100 Mbit/s" if rate else "unshaped", hosts, *figures)
    targets = "The targets at 16 hosts with unshaped links are 85% corpus-wide and 90% per document; the aims are 90% and 95%.\n"
    method = "Each host has a tenth of a core, and 100 Mbit/s is the paper's network scaled by the same tenth. Each row is\none run of `-n 1-5 --memory 1G --min-count 2` (the hosts share one disk), and all wrote the same bytes. The job time is the manifest's.\n"
    table.save("speedup", targets + method + EMULATED + GROWN)


def a_rank(number: int, launcher: int) -> int:
    """The process of this rank among the launcher's descendants."""
    family = [launcher]
    for pid in family:
        family += [
            int(child)
            for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()
        ]
        is_rank = f"OMPI_COMM_WORLD_RANK={number}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
        if is_rank and os.path.samefile(f"/proc/{pid}/exe", PROGRAM):
            return pid
    raise SystemExit(f"rank {number} is not running")


def faults(data: Data) -> None:
    table, files = Table("Faults and large exchanges", "Job", "Measured", "Ratio", "Target"), data.grown(4)
    seconds(count(*data.packed))
    alone = sums()
    seconds(on_hosts(16, [], count(*data.packed)))
    table.row("254 MB on 16 hosts", "the same bytes as alone" if sums() == alone else "**other bytes**", "", "the same")
    command, patience = on_hosts(16, ["--cpu", "0.1"], count(*files, *PRUNED)), 10
    seconds(command)
    clean, expected = manifest()["seconds"], sums()
    for share in [0.5]:
        clear()
        with subprocess.Popen(command) as job:
            while not (OUT / "_lock").exists() and job.poll() is None:
                time.sleep(0.05)
            time.sleep(clean * share)
            os.kill(a_rank(7, job.pid), signal.SIGKILL)
        if job.returncode or sums() != expected or not manifest()["ranks"][7]["lost"]:
            raise SystemExit("the job did not recover")
        struck = manifest()["seconds"]
        what = f"1,015 MB on 16 slow hosts, one killed at {share:.0%} of the time, less {patience} s to notice"
        table.ratio(what, f"{struck:.1f} s; with no fault {clean:.1f} s", (struck - patience) / clean, most=1.25)
    pruned: Command = [*data.packed, "-n", "all", "--min-count", "2", "--parts", "1", "--memory", "256M"]
    seconds(count(*pruned, *files[4:8]))
    alone = sums()
    seconds(on_hosts(2, [], count(*pruned, *files[4:8])))
    sent, high = (max(rank[field] for rank in manifest()["ranks"]) for field in ["bytes_sent", "peak_memory"])
    shown = f"{sent / 2**30:.2f} GiB sent, peak {high / 2**20:.0f} MiB, {'the same' if sums() == alone else '**other**'} bytes"
    table.ratio(
        "One partition from one rank to another: peak over `--memory 256M`", shown, high / (256 << 20), most=1.15
    )
    table.save(
        "faults",
        "Each figure is one run. A slow host has a tenth of a core, and its job has `--min-count 2`.\n"
        + EMULATED
        + GROWN,
    )
