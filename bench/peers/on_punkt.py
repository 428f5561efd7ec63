"""on_punkt.py TALLYGRAM: scores its sentence ends and Punkt's, on text whose ends people have marked.

It prints a line for each text: its name, the number of ends, and the two F1 scores.
"""

import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import accumulate

from nltk import corpus, data, sent_tokenize

END = re.compile(r"[.!?][\s\"')\]»”]*$")
TREEBANKS = {"de": "German", "es": "Spanish", "fr": "French", "it": "Italian", "pt-br": "Portuguese"}

# A line of running text, and the sentences that were marked in it.
Passage = tuple[str, list[str]]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def ends(sentences: Iterable[str]) -> set[int]:
    """Where each sentence ends, counted in letters and digits."""
    return set(accumulate(len(letters(sentence)) for sentence in sentences))


def untokenized(words: list[str]) -> str:
    """The corpora put spaces around punctuation, and the Brown corpus doubles some of it."""
    text = re.sub(r" ([.,;:!?)\]]|'')", r"\1", " ".join(words)).replace("`` ", '"').replace("''", '"')
    return re.sub(r"([.;!?])\1", r"\1", text.replace("( ", "("))


def wall_street_journal() -> Iterator[Passage]:
    for name in corpus.treebank_raw.fileids():
        text = " ".join(corpus.treebank_raw.raw(name).replace(".START", "").split())
        tagged = corpus.treebank.tagged_sents(name + ".mrg")
        marked = [" ".join(word for word, tag in words if not tag.startswith("-")) for words in tagged]
        if letters(text) == letters("".join(marked)):
            yield text, marked


def brown(categories: list[str]) -> Iterator[Passage]:
    for part in corpus.brown.paras(categories=categories):
        paragraph = [untokenized(words) for words in part]
        yield " ".join(paragraph), paragraph


def in_tens(sentences: Iterable[list[str]]) -> Iterator[Passage]:
    """These treebanks mark no paragraphs, so every ten sentences make one."""
    texts = [re.sub(r'" (.*?) "', r'"\1"', untokenized(words)) for words in sentences]
    texts = [re.sub(r"([¿¡]) ", r"\1", text) for text in texts]
    for start in range(0, len(texts), 10):
        yield " ".join(texts[start : start + 10]), texts[start : start + 10]


def treebank(tag: str) -> Iterator[list[str]]:
    """The rules were tuned on the training set, so it is excluded."""
    for part in ["dev", "test"]:
        with data.find(f"corpora/universal_treebanks_v20/std/{tag}/{tag}-universal-{part}.conll").open() as file:
            for sentence in file.read().decode().strip().split("\n\n"):
                yield [line.split("\t")[1] for line in sentence.strip().split("\n")]


def texts() -> Iterator[tuple[str, str, str, Iterable[Passage]]]:
    """The name of each text, its language for tallygram and for Punkt, and its passages."""
    yield "English: Wall Street Journal (the Penn Treebank's sample)", "en", "english", wall_street_journal()
    yield "English: Brown corpus, newspapers", "en", "english", brown(["news", "editorial", "reviews"])
    yield "English: Brown corpus, science", "en", "english", brown(["learned"])
    for tag, language in TREEBANKS.items():
        yield f"{language}: Universal Treebanks 2.0", tag, language.lower(), in_tens(treebank(tag))
    yield "Dutch: Alpino", "nl", "dutch", in_tens(corpus.alpino.sents())


def score(tallygram: str) -> None:
    for name, tag, language, found_passages in texts():
        # A character reference or a citation mark is not part of a sentence, so its letters cannot be counted.
        passages = [passage for passage in found_passages if not re.search(r"&#?\w+;|[.!?]\W*\[", passage[0])]
        lines = [text for text, _ in passages]
        marked = [sentence for _, paragraph in passages for sentence in paragraph]
        places = accumulate(len(letters(sentence)) for sentence in marked)
        unpunctuated = {place for place, sentence in zip(places, marked, strict=True) if not END.search(sentence)}
        given = ends(lines) | unpunctuated
        true = ends(marked) - given
        command = [tallygram, "-q", "tokenize", "--no-unwrap", "--language", tag, "-"]
        split = subprocess.check_output(command, input="\n".join(lines), text=True)
        if letters(split) != letters("".join(lines)):
            sys.exit(f"{name}: the letters of the text have changed, so the ends cannot be compared")
        ours = ends(split.splitlines()) - given
        punkt = ends(sentence for line in lines for sentence in sent_tokenize(line, language)) - given
        scores = [f"{2 * len(found & true) / (len(found) + len(true)):.3f}" for found in [ours, punkt]]
        print(name, f"{len(true):,}", *scores, sep="\t")


score(sys.argv[1])
