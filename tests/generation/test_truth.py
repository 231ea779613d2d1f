"""Lows and highs, words for bands, and series unlike those that were learned from."""

import json
import re
from dataclasses import replace

import pytest

from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS, Decoding
from potka.services.models.base import State

from .tables import OUTLOOK_HOURS, made, outlook
from .test_corpora import read

DEGREES = 8, 10, 13, 11, 9
DRY, DAWN, EVENING = (0, 0, 0, 0, 0), (2, 0, 0, 0, 0), (0, 0, 0, 2, 2)
DRY_WORDS = {"dry", "no rain"}
WARMTH = r"A high of (-?\d+) and a low of (-?\d+)|From (-?\d+) to (-?\d+) degrees"


@pytest.fixture(scope="module")
def generator():
    """As it is after saving and loading."""
    state = Generator.fit(made(outlook, 150), PRESETS["full"]).state()
    values = json.loads(json.dumps(state.values, allow_nan=False))
    return Generator.from_state(State(values, state.arrays), PRESETS["full"])


def day(degrees=DEGREES, rain=DRY, hours=OUTLOOK_HOURS):
    rows = zip(hours, degrees, rain, strict=False)
    cells = ((hour, *(None if v is None else float(v) for v in row)) for hour, *row in rows)
    return replace(made(outlook, 1)[0], rows=tuple(cells))


def best(generator, series):
    return generator.apply([series])[0].candidates[0]


def test_every_candidate_is_true_and_worded_as_people_word_it(generator):
    series = made(outlook, 40, start=900)
    for one, written in zip(series, generator.apply(series, Decoding(candidates=4)), strict=True):
        theirs = one.texts[0].lower().split(". ")[0]
        degrees = [row[1] for row in one.rows]
        assert written.candidates and not generator.check(one, one.texts[0])
        for candidate in written.candidates:
            rain, warmth = candidate.text.removesuffix(".").split(". ")
            vaguer = re.sub("light |heavy ", "", theirs)
            assert rain.lower() in ({theirs, vaguer} if any(r[2] for r in one.rows) else DRY_WORDS)
            high, low, *span = re.fullmatch(WARMTH, warmth).groups()
            assert [*map(int, (low, high) if low else span)] == [min(degrees), max(degrees)]


def test_a_low_and_a_high_name_the_rows_that_they_come_from(generator):
    cited = {own[:3] for own in best(generator, day((5, -6, 0, 41, 7))).citations}
    assert {("temperature", 1, "-6"), ("temperature", 3, "41")} <= cited
    assert generator.tolerances()["temperature"] == 0.5


@pytest.mark.parametrize(
    ("rain", "words", "fault"),
    [
        (DRY, "No rain. A high of 13 and a low of 8.", None),
        (EVENING, "Rain in the evening. From 8 to 13 degrees.", None),
        (DRY, "Dry. A high of 8 and a low of 13.", "high"),
        (DRY, "Dry. From 9 to 13 degrees.", "leaves out temperature (8 at 06:00)"),
        (DRY, "Rain all day. From 8 to 13 degrees.", "rain) is 0"),
        (DAWN, "Rain in the evening. From 8 to 13 degrees.", "but rain is 0 at 18:00"),
        (DAWN, "Rain all day. From 8 to 13 degrees.", "min(rain) is 0"),
        (DAWN, "Dry. From 8 to 13 degrees.", "max(rain) is 2"),
        ((0.1,) * 5, "No rain. From 8 to 13 degrees.", "max(rain) is 0.1"),
        ((40,) * 5, "Light rain all day. From 8 to 13 degrees.", "is 40"),
    ],
)
def test_the_check_holds_words_to_the_whole_day(generator, rain, words, fault):
    found = " ".join(map(str, generator.check(day(rain=rain), words)))
    assert fault in found if fault else not found


def test_rain_that_no_writer_described_is_not_dropped_in_silence(generator):
    showers = day(rain=(8, 0, 8, 0, 0))
    draft = best(generator, showers)
    assert draft.status == "incomplete"
    assert draft.text.endswith("\n\nrain: 8 (06:00); 0 (10:00); 8 (14:00); 0 (18:00)")
    assert not generator.check(showers, draft.text)


def test_words_that_may_mean_the_low_or_the_dawn_are_written_only_if_true_of_both():
    def coldest_at_dawn(one):
        return one.rows[0][1] == min(row[1] for row in one.rows)

    generator = Generator.fit([*filter(coldest_at_dawn, made(outlook, 200))], PRESETS["full"])
    front = day((8, 10, 13, 5, 2))
    draft = best(generator, front)
    assert draft.status == "incomplete" and "temperature" in draft.reason
    assert not re.search(r"(low of|From) \d", draft.text)


def test_all_day_is_written_only_of_a_sky_that_never_changes(examples):
    def skies(series):
        return {row[-1] for row in series.rows}

    def with_all_day(series):
        sky, *others = skies(series)
        rest = series.texts[0].partition(". ")[2]
        return series if others else replace(series, texts=(f"{sky.title()} all day. {rest}",))

    days = read(examples / "weather-data.csv", examples / "weather-forecasts.csv")
    generator = Generator.fit(list(map(with_all_day, days[:120])), PRESETS["full"])
    drafts = [best(generator, series) for series in days[120:]]
    assert {draft.status for draft in drafts} == {"ok"}
    assert ["all day" in draft.text for draft in drafts] == [len(skies(d)) == 1 for d in days[120:]]


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        (day(DEGREES[:1]), "only 1 of the 5 or more rows"),
        (day((8, None, None, None, 9)), "temperature has only 2 of the 5"),
        (day(hours=["00:00", "04:00", "08:00", "12:00", "16:00"]), "starts at 00:00"),
    ],
)
def test_a_series_that_covers_another_span_gets_a_null_that_says_so(generator, series, cause):
    (written,) = generator.apply([series])
    assert not written.candidates and cause in written.reason
