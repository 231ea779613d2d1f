"""The peer of `score.py`: reads texts as JSON, and prints its CPU seconds and their scores."""

import json
import sys
from time import process_time

import spacy
import textdescriptives  # noqa: F401 (It registers its components with spaCy.)


def main():
    request = json.load(sys.stdin)
    pipeline = spacy.load("en_core_web_sm", exclude=request["excluded"])
    pipeline.add_pipe("textdescriptives/coherence")
    list(pipeline.pipe(request["warm_up"]))
    start = process_time()
    documents = pipeline.pipe(request["texts"], batch_size=16)
    scores = [float(document._.coherence["first_order_coherence"]) for document in documents]
    json.dump([process_time() - start, scores], sys.stdout)


if __name__ == "__main__":
    main()
