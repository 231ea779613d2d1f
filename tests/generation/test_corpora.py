"""The generator on real texts, judged by checkers that share no code with it."""

import re
from dataclasses import replace

import pytest
from sacrebleu import corpus_bleu

from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS
from potka.services.readers.diagnostics import Diagnostics
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import SeriesOptions

from . import restaurants, wind


def read(data, *texts):
    return list(read_series([data], texts, SeriesOptions(), Diagnostics([]))[1])


def best(generator, series):
    return [made.candidates[0].text for made in generator.apply(series)]


def scaled(series, factor):
    def row(cells):
        pairs = zip(series.columns, cells, strict=True)
        return tuple(cell * factor if column.kind == "number" else cell for column, cell in pairs)

    return replace(series, rows=tuple(map(row, series.rows)))


def table(series):
    """As the wind checker takes it."""
    return [
        {
            column.name: value if column.kind == "number" else cell
            for column, value, cell in zip(series.columns, values, cells, strict=True)
        }
        for values, cells in zip(series.rows, series.cells, strict=True)
    ]


@pytest.fixture(scope="module")
def forecasts(corpora):
    """A model of four fifths of the series, and the rest."""
    series = read(corpora / "sumtime-wind/data.csv", corpora / "sumtime-wind/texts.csv")
    training = [one for place, one in enumerate(series) if place % 5]
    return Generator.fit(training, PRESETS["full"]), series[::5]


@pytest.mark.xdist_group("wind")
@pytest.mark.parametrize("factor", [1, 2])
def test_every_wind_forecast_is_faithful(forecasts, factor):
    generator, held_out = forecasts
    series = [scaled(one, factor) for one in held_out[:: factor**2]]
    texts = best(generator, series)
    found = {text: wind.faults(text, table(one)) for one, text in zip(series, texts, strict=True)}
    assert {text: faults for text, faults in found.items() if faults} == {}
    if factor == 1:
        assert corpus_bleu(texts, [[one.texts[0] for one in series]], lowercase=True).score > 22


@pytest.mark.xdist_group("wind")
def test_a_record_storm_is_stated(forecasts):
    generator, (like, *_) = forecasts
    knots = [30.0, 40.0, 50.0, 60.0, 70.0, 70.0]
    rows = [(*r[:2], k, 1.2 * k, 1.5 * k, r[-1]) for r, k in zip(like.rows, knots, strict=True)]
    storm = replace(like, rows=tuple(rows))
    (text,) = best(generator, [storm])
    assert not wind.faults(text, table(storm)) and re.search(r"-7[0-5]\b", text)


@pytest.mark.parametrize(
    "text",
    [
        "SW 10-14",
        "W 10-14 INCREASING 20-24",
        "SW 10-14 EASING 20-24",
        "SW 10-14 INCREASING 26-30",
        "SW 10-14 INCREASING 14-24",
        "SW 10-14 INCREASING 20-24 BY MIDDAY",
        "SW 10-14 INCREASING 20-24 GUSTS 40",
        "SW 10-14 INCREASING 20-24 IN SHOWERS",
        "SW 10-14 BACKING WSW 20-24",
    ],
)
def test_the_wind_checker_catches_each_kind_of_fault(text):
    rows = [
        {"time": f"2000-01-01T{hour:02}", "direction": point, "speed": knots}
        | {"gust10": knots + 5, "gust50": knots + 10}
        for hour, point, knots in [(6, "SW", 12), (12, "SW", 14), (18, "WSW", 22)]
    ]
    assert not wind.faults("SW 10-14 VEERING WSW 20-24 GUSTS 30 BY EVENING", rows)
    assert wind.faults(text, rows)


def test_the_wind_checker_sees_an_omitted_turn():
    rows = [
        {"time": f"2000-01-01T{hour:02}", "direction": point, "speed": knots}
        | {"gust10": knots, "gust50": knots}
        for hour, point, knots in [(6, "NE", 14), (12, "E", 16), (18, "SE", 20)]
    ]
    assert not wind.faults("NE 14 THEN SE 20", rows)
    assert wind.faults("NE 14 THEN 20", rows) == ["a turn is missing"]


def test_classic_gives_every_wind_series_a_text_with_its_slots_filled(corpora):
    series = read(corpora / "sumtime-wind/data.csv", corpora / "sumtime-wind/texts.csv")
    texts = best(Generator.fit(series[:300], PRESETS["classic"]), series[300:500])
    assert all(re.search(r"\d", text) and not re.search(r"[A-Z_]\d", text) for text in texts)


def test_restaurants_get_every_given_value_and_no_other(corpora):
    training = read(corpora / "e2e/train-data.csv", corpora / "e2e/train-texts.csv")[::3]
    series = read(corpora / "e2e/test-data.csv")[::6]
    texts = best(Generator.fit(training, PRESETS["full"]), series)
    records = [{c.name: v for c, v in zip(s.columns, *s.rows, strict=True) if v} for s in series]
    wrong = [t for t, record in zip(texts, records, strict=True) if restaurants.faults(t, record)]
    assert len(wrong) <= 0.01 * len(texts), wrong
    assert restaurants.faults(texts[0], records[-1])


WINDS = {"bur": "NNE NE ENE", "jug": "ESE SE SSE", "lebić": "SSW SW WSW", "maestral": "WNW NW NNW"}
FORCES = {"slab": range(6), "umjeren": range(5, 11), "jak": range(10, 99)}
SKIES = "vedro", "oblačno", "kiša"
HOURS = {"sredinom dana": 2, "poslijepodne": 3, "navečer": 4}


def test_croatian_forecasts_are_true_and_give_the_wind_in_words(examples):
    series = read(examples / "vrijeme-podaci.csv", examples / "vrijeme-prognoze.csv")
    days = series[-30:] + read(examples / "vrijeme-sutra.csv")
    texts = best(Generator.fit(series, PRESETS["full"].but(language="hr")), days)
    for day, text in zip(days, texts, strict=True):
        _, winds, warmth = text.lower().split(". ")
        for clause in re.split(f"(?={'|'.join(HOURS)})", winds):
            _, point, speed, *_ = day.cells[next((HOURS[h] for h in HOURS if h in clause), 0)]
            assert all(point in WINDS[word].split() for word in WINDS if word in clause), text
            assert all(int(speed) in FORCES[w] for w in FORCES if re.search(rf"\b{w}.?\b", clause))
            assert re.search("|".join([*WINDS, "u jačanju", "u slabljenju", *SKIES]), clause), text
        assert re.search("|".join(WINDS), winds) and not re.search(r"\d", winds)
        assert not re.search(r"[^a] bura|[^u] buru|[^o] jugo|[aou] (lebić|maestral)", winds), text
        morning, *highest = map(int, re.findall(r"-?\d+", warmth))
        degrees = [row[3] for row in day.rows]
        assert morning == degrees[0] and highest[0] <= max(degrees) <= highest[-1], text
