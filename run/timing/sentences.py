"""Sentence ends against NLTK's Punkt, on text whose ends people have marked."""

import re
import sys
from collections.abc import Iterable
from itertools import accumulate

from .data import Data
from .measure import WORK, Table, output, tallygram

END = re.compile(r"[.!?][\s\"')\]]*$")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def ends(sentences: Iterable[str]) -> set[int]:
    """Where each sentence ends, counted in letters and digits."""
    return set(accumulate(len(letters(sentence)) for sentence in sentences))


def untokenized(words: list[str]) -> str:
    """The Brown corpus sets punctuation apart, and doubles some of it."""
    text = re.sub(r" ([.,;:!?)\]]|'')", r"\1", " ".join(words)).replace("`` ", '"').replace("''", '"')
    return re.sub(r"([.;!?])\1", r"\1", text.replace("( ", "("))


def sentences(_: Data) -> None:
    output([sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "nltk==3.8.1"])
    from nltk import corpus, sent_tokenize

    texts: dict[str, list[tuple[str, list[str]]]] = {"Wall Street Journal (the Penn Treebank's sample)": []}
    for name in corpus.treebank_raw.fileids():
        text = " ".join(corpus.treebank_raw.raw(name).replace(".START", "").split())
        tagged = corpus.treebank.tagged_sents(name + ".mrg")
        marked = [" ".join(word for word, tag in words if not tag.startswith("-")) for words in tagged]
        if letters(text) == letters("".join(marked)):
            next(iter(texts.values())).append((text, marked))
    for name, categories in [("newspapers", ["news", "editorial", "reviews"]), ("science", ["learned"])]:
        paragraphs = [[untokenized(words) for words in part] for part in corpus.brown.paras(categories=categories)]
        texts[f"Brown corpus, {name}"] = [(" ".join(paragraph), paragraph) for paragraph in paragraphs]
    table, path = Table("Sentence ends", "Text", "Ends", "F1 of tallygram", "F1 of Punkt"), WORK / "sentences.txt"
    for name, passages in texts.items():
        lines = [text for text, _ in passages]
        path.write_text("\n".join(lines))
        marked = [sentence for _, paragraph in passages for sentence in paragraph]
        places = accumulate(len(letters(sentence)) for sentence in marked)
        unpunctuated = {place for place, sentence in zip(places, marked, strict=True) if not END.search(sentence)}
        given = ends(lines) | unpunctuated
        true = ends(marked) - given
        ours = ends(output(tallygram("tokenize", path)).splitlines()) - given
        punkt = ends(sentence for line in lines for sentence in sent_tokenize(line)) - given
        scores = [f"{2 * len(found & true) / (len(found) + len(true)):.3f}" for found in [ours, punkt]]
        table.row(name, f"{len(true):,}", *scores)
    method = (
        "The sentences of each article or paragraph are joined into one line, and the ends within the lines are\n"
        "scored against those of the corpus's makers. Ends with no `.`, `!` or `?`, such as headlines', are left out.\n"
        "No list of abbreviations was tuned to these texts. The corpora and Punkt's English model are from `nltk_data`\n"
        "(conda-forge has it: set `NLTK_DATA`). Punkt's model was trained on the Wall Street Journal."
    )
    table.save("sentences", method)
