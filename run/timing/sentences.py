"""Sentence ends against NLTK's Punkt, on text whose ends people have marked."""

import re
import sys
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from .data import Data
from .measure import WORK, Table, output, tallygram


def ends(sentences: Iterable[str]) -> set[int]:
    """Where each sentence ends, counted in letters and digits."""
    return set(accumulate(sum(map(str.isalnum, sentence)) for sentence in sentences))


def untokenized(words: list[str]) -> str:
    """The Brown corpus sets punctuation apart, and doubles some of it."""
    text = re.sub(r" ([.,;:!?)\]]|'')", r"\1", " ".join(words)).replace("`` ", '"').replace("''", '"')
    return re.sub(r"([.;!?])\1", r"\1", text.replace("( ", "("))


def sentences(_: Data) -> None:
    output([sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "nltk"])
    from nltk import corpus, sent_tokenize

    raw: Any = corpus.treebank_raw
    journal = [[line.strip() for line in raw.raw(name).splitlines()[1:] if line.strip()] for name in raw.fileids()]
    texts = {"Wall Street Journal (the Penn Treebank's sample)": journal}
    for name, categories in [("newspapers", ["news", "editorial", "reviews"]), ("science", ["learned"])]:
        paragraphs = corpus.brown.paras(categories=categories)
        texts[f"Brown corpus, {name}"] = [[untokenized(words) for words in paragraph] for paragraph in paragraphs]
    table, path = Table("Sentence ends", "Text", "Ends", "F1 of tallygram", "F1 of Punkt"), WORK / "sentences.txt"
    for name, paragraphs in texts.items():
        lines = [" ".join(paragraph) for paragraph in paragraphs]
        path.write_text("\n".join(lines))
        given = ends(lines)
        true = ends(sentence for paragraph in paragraphs for sentence in paragraph) - given
        ours = ends(output(tallygram("tokenize", path)).splitlines()) - given
        punkt = ends(sentence for line in lines for sentence in sent_tokenize(line)) - given
        scores = [f"{2 * len(found & true) / (len(found) + len(true)):.3f}" for found in [ours, punkt]]
        table.row(name, f"{len(true):,}", *scores)
    method = (
        "The sentences of each article or paragraph are joined into one line, and the ends within the lines are\n"
        "scored against those of the corpus's makers. The corpora and Punkt's English model are from `nltk_data`\n"
        "(conda-forge has it: set `NLTK_DATA`). Punkt's model was trained on the Wall Street Journal."
    )
    table.save("sentences", method)
