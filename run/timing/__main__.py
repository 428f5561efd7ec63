"""The command line of run/bench."""

import argparse
import shutil
from pathlib import Path

from .cluster import faults, speedup
from .corpora import corpora, languages
from .counting import memory, speed
from .data import Data
from .jobs import jobs
from .measure import OUT
from .results import results
from .sentences import sentences

SUITES = {
    suite.__name__: suite for suite in [speed, memory, corpora, languages, sentences, results, jobs, faults, speedup]
}

parser = argparse.ArgumentParser(prog="run/bench", epilog="faults and speedup run on run/testbed, and need root.")
parser.add_argument("wikipedia", type=Path, help="the folder of enwiki-0.txt.zst to enwiki-3.txt.zst")
parser.add_argument("suites", nargs="*", metavar="suite", help=f"any of {', '.join(SUITES)} (default: speed)")
arguments = parser.parse_args()
data = Data(arguments.wikipedia.resolve())
if len(data.packed) != 4 or not set(arguments.suites) <= set(SUITES):
    parser.error(f"name the folder of the four files, and any of {', '.join(SUITES)}")
for suite in arguments.suites or ["speed"]:
    SUITES[suite](data)
shutil.rmtree(OUT, ignore_errors=True)
