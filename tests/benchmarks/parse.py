"""Potka's Stanza parser beside `stanza.Pipeline`, on one core, by language and package.

POTKA_BENCH_STANZA may name a folder with the official models. Without it, stand-ins are built that
have the default sizes of Stanza's layers, and a few steps of training.
"""

import gc
import logging
import os
import re
import sys
import time
from collections import Counter
from contextlib import redirect_stdout
from itertools import accumulate, batched
from pathlib import Path
from tempfile import TemporaryDirectory

from potka.services.parsing import parsers

from ..parsing.stanza_models import build_models
from .inputs import news, read_texts
from .row import Row

CASES = (("hr", "default_fast", 4), ("en", "default_fast", 4), ("en", "default", 2))
"""Language, package and number of texts. Only the last has character language models."""
ROUNDS = 2
TREEBANKS = {"hr": "stanza/hr-dev.conllu", "en": "corpora/en-gum/news.conllu"}
TRAINING_SENTENCES = 16
TRAINING_STEPS = 3
CHARLM_SIZES = (100, 1024)


def stand_in(data, folder, language, package):
    """Build models in `folder` with the layers that the official package has."""
    # A barely trained parser gives most verbs several subjects, and repairing that would take most
    # of the time. With no such labels to learn, the repair never runs.
    annotation = (data / TREEBANKS[language]).read_text(encoding="utf-8")
    sentences = re.sub(r"\t(nsubj|csubj|obj|iobj)[:\w]*\t", "\tdep\t", annotation).split("\n\n")
    treebank = folder / "train.conllu"
    treebank.write_text("\n\n".join([*sentences[:TRAINING_SENTENCES], ""]), encoding="utf-8")
    sizes = CHARLM_SIZES if package == "default" else None
    with redirect_stdout(sys.stderr):
        small_models = data / "stanza/models"
        build_models(folder, small_models, language, treebank, sizes, max_steps=TRAINING_STEPS)


def analyses(words):
    """The tag and relation of each word, by where it ends. Words are (form, tag, relation)."""
    ends = accumulate(len(form.replace(" ", "")) for form, _, _ in words)
    return {end: word[1:] for end, word in zip(ends, words, strict=True)}


def agreements(documents, parses):
    """For each of plain Stanza's words, whether Potka gives it the same tag and relation."""
    for document, parse in zip(documents, parses, strict=True):
        plain = analyses([(word.text, word.upos, word.deprel) for word in document.iter_words()])
        ours = analyses([w for s in parse for w in zip(s.forms, s.tags, s.relations, strict=True)])
        yield from (ours.get(end) == analysis for end, analysis in plain.items())


def compare_models(folder, language, package, texts, label):
    """A row for each precision that suits this processor. The first text is for warming up."""
    import stanza

    # A checkpoint's batch sizes are those of its training; these are Stanza's usual ones.
    plain = stanza.Pipeline(
        language,
        dir=folder,
        package=package,
        processors="tokenize,pos,lemma,depparse",
        download_method=None,
        device="cpu",
        logging_level="ERROR",
        pos_batch_size=250,
        depparse_batch_size=5000,
        depparse_resolve_head_constraints=True,
    )
    peers = {
        "a plain loop": lambda batch: [plain(text) for text in batch],
        "bulk_process": plain.bulk_process,
    }
    spec = parsers.resolve("stanza", language, folder, package=package)
    precisions = sorted({spec.precision, "fp32"})
    runs = peers | {name: parsers.load(spec.but(precision=name)) for name in precisions}
    for run in runs.values():
        run([texts[0][:300]])

    # Taking turns spreads the machine's noise evenly.
    seconds, results = Counter(), {name: [] for name in runs}
    for batch in batched(texts[1:], len(texts) // ROUNDS, strict=True):
        for name, run in runs.items():
            plain.processors["lemma"]._results.clear()  # Else the second peer profits by the first.
            gc.collect()
            start = time.process_time()
            results[name] += run(list(batch))
            seconds[name] += time.process_time() - start

    peer = min(peers, key=seconds.__getitem__)
    for precision in precisions:
        same = list(agreements(results[peer], results[precision]))
        share = sum(same) / len(same)
        agreement = f"{share:.2%} of {len(same):,} words have the same tag and relation"
        assert share >= 0.99, f"{label}, {precision}: only {agreement}"
        work, name = f"parse {label}, {precision}", f"stanza.Pipeline, {peer}"
        yield Row(work, name, seconds[precision], seconds[peer], agreement)


def compare(data: Path) -> list[Row]:
    import torch

    torch.set_num_threads(1)
    logging.disable(logging.WARNING)
    corpora = {"hr": news(data, "test"), "en": read_texts(data / "corpora/en-guardian/test.jsonl")}
    rows = []
    for language, package, count in CASES:
        # Stanza's own pipeline would let a sentence run on over a single line break.
        texts = ["\n\n".join(filter(None, text.splitlines())) for text in corpora[language]]
        texts, label = texts[: count + 1], f"{language}, {package}"
        if official := os.environ.get("POTKA_BENCH_STANZA"):
            rows += compare_models(official, language, package, texts, label)
            continue
        with TemporaryDirectory() as folder:
            stand_in(data, Path(folder), language, package)
            rows += compare_models(folder, language, "default", texts, f"{label} (stand-in)")
    return rows
