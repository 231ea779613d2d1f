"""The texts that several rows share."""

import json
from random import Random


def read_texts(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in file]


def news(data, part):
    """Croatian news as running text, so that finding the sentences is part of the work."""
    texts = read_texts(data / f"corpora/hr-news/{part}.jsonl")
    return [text.replace("\n", "\n\n", 1).replace(".\n", ". ") for text in texts]


def recombined(data, count, seed):
    """Distinct texts of 20 sentences, about 450 words, each made of two stretches of the news."""
    lines = []
    for part in ("train", "test"):
        for text in read_texts(data / f"corpora/hr-news/{part}.jsonl"):
            lines += text.splitlines()[1:]
    starts = len(lines) - 10
    pairs = (divmod(pair, starts) for pair in Random(seed).sample(range(starts**2), count))
    return [" ".join(lines[a : a + 10] + lines[b : b + 10]) for a, b in pairs]


def write_corpus(path, texts):
    rows = (json.dumps({"id": str(number), "text": text}) for number, text in enumerate(texts))
    path.write_text("\n".join(rows))
    return path
