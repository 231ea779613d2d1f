"""`generate` with the full preset, beside batched greedy decoding of as many tokens by t5-small.

A fine-tuned t5-small is the usual neural baseline for writing from data. Fine-tuning does not
change its cost per token, so the stock model is timed, and the texts are not compared.
"""

from pathlib import Path
from time import process_time

from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS
from potka.services.readers.diagnostics import Diagnostics
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import SeriesOptions

from .row import Row

PEER = "google-t5/t5-small"
SERIES = 96
BATCH = 32


def as_prompt(series):
    """The table, as briefly as a fine-tuned model could be given it: no names, and no dates."""

    def cell(column, written):
        return written[11:13] if column.kind == "time" else written

    return " | ".join(" ".join(map(cell, series.columns, row, strict=True)) for row in series.cells)


def peer_seconds(series, texts):
    """Each batch holds texts of like length, and stops at their mean: it pays for no padding."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    model = AutoModelForSeq2SeqLM.from_pretrained(PEER).eval()
    # Its vocabulary breaks capitals into many more pieces than it does small letters.
    lengths = map(len, tokenizer([text.lower() for text in texts]).input_ids)
    work = sorted(zip(lengths, map(as_prompt, series), strict=True))
    start, written = process_time(), 0
    for first in range(0, len(work), BATCH):
        batch_lengths, prompts = zip(*work[first : first + BATCH], strict=True)
        tokens = round(sum(batch_lengths) / len(batch_lengths))
        batch = tokenizer(list(prompts), return_tensors="pt", padding=True)
        with torch.inference_mode():
            made = model.generate(**batch, min_new_tokens=tokens, max_new_tokens=tokens)
        written += made[:, 1:].numel()
    return process_time() - start, written


def compare(data: Path) -> list[Row]:
    folder = data / "corpora/sumtime-wind"
    files = [folder / "data.csv"], [folder / "texts.csv"]
    series = list(read_series(*files, SeriesOptions(), Diagnostics([]))[1])
    fitted = Generator.fit(series[SERIES:], PRESETS["full"])
    # As a worker has it, with nothing remembered from the fit.
    generator = Generator.from_state(fitted.state(), fitted.settings)

    start = process_time()
    texts = [made.candidates[0].text for made in generator.apply(series[:SERIES])]
    ours = process_time() - start
    theirs, tokens = peer_seconds(series[:SERIES], texts)

    agreed = (
        f"not compared: the peer is not fine-tuned, and only writes as many tokens ({tokens:,})"
    )
    peer = f"t5-small, greedy, in batches of {BATCH}"
    return [Row(f"generate, full, {SERIES} wind forecasts", peer, ours, theirs, agreed)]
