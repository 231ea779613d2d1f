"""The full preset, on tables that it was not made for."""

import json
import re
from dataclasses import replace
from functools import cache
from random import Random
from statistics import pstdev

import pytest

from potka.services.errors import InputError
from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS, Decoding, GeneratorSettings
from potka.services.models.base import State
from potka.services.readers.items import Column

from .tables import TIME, frost, load, made, match, numbers, river, sensors, shares

FULL = PRESETS["full"]
TIMES = ["late morning.", "afternoon.", "evening."]
SYNONYMS = {"climbing": "rising", "dropping": "falling", " under ice": ""}


@cache
def fitted(table, count=80, settings=FULL.model_dump_json()):  # noqa: B008
    return Generator.fit(made(table, count), GeneratorSettings.model_validate_json(settings))


def texts(generator, series, **decoding):
    written = generator.apply(series, Decoding(**decoding))
    return [[candidate.text for candidate in one.candidates] for one in written]


def text(generator, like, *rows):
    ((only,),) = texts(generator, [replace(like, rows=rows)])
    return only


def plainly(words):
    return re.sub("|".join(SYNONYMS), lambda found: SYNONYMS[found[0]], words)


def levels(*values, hours=("06:00", "10:00", "14:00", "18:00")):
    rows = zip(hours, (value and float(value) for value in values), strict=True)
    return replace(made(river, 1)[0], rows=tuple(rows))


@pytest.mark.parametrize(
    ("table", "count"),
    [(frost, 30), (shares, 40), (load, 30), (sensors, 30)],
)
def test_where_the_data_decides_every_word_it_writes_the_writers_text(table, count):
    series = [one for one in made(table, 25, start=900) if "staying" not in one.texts[0]]
    assert texts(fitted(table, count), series) == [list(one.texts) for one in series]


@pytest.mark.parametrize("count", [30, 80])
@pytest.mark.parametrize("decoder", ["consensus", "greedy", "roulette", "random"])
def test_every_candidate_has_the_right_verb_and_time_and_no_aside(count, decoder):
    series = made(river, 20, start=900)
    written = texts(fitted(river, count), series, decoder=decoder, candidates=4)
    for one, own in zip(series, written, strict=True):
        # What has happened by afternoon has by evening too.
        true, *time = plainly(one.texts[0]).split(" by ")
        later = TIMES[TIMES.index(*time) :] if time else []
        assert {*map(plainly, own)} <= ({f"{true} by {when}" for when in later} or {true})
        assert decoder != "consensus" or plainly(own[0]) == plainly(one.texts[0])
        assert "ice" not in "".join(own)


@pytest.mark.parametrize("count", [30, 80])
def test_a_verb_agrees_with_how_two_columns_compare(count):
    series = made(match, 30, start=900)
    for one, own in zip(series, texts(fitted(match, count), series, candidates=5), strict=True):
        ((home, away, scored, conceded, crowd),) = one.rows
        verb = "beat" if scored > conceded else "lost to" if scored < conceded else "drew with"
        true = [f"{home} {verb} {away} {scored:g}-{conceded:g}"]
        true += [f"{away} beat {home} {conceded:g}-{scored:g}"] * (scored < conceded)
        assert own and all(t.startswith(tuple(true)) and f"{crowd:,.0f}" in t for t in own)


def test_values_never_seen_in_training_are_said():
    cold = ("06:00", -31.5, None), ("09:00", -35.0, None), ("12:00", -40.2, None)
    said = text(fitted(frost), made(frost, 1)[0], *cold)
    assert said == "Früh -31,5 Grad, bis Mittag fallend auf -40,2 Grad."
    said = text(fitted(match), made(match, 1)[0], ("Škoda FC", "Real", 14.0, 0.0, 123456.0))
    assert said.startswith("Škoda FC beat Real 14-0") and "123,456" in said
    ((said,),) = texts(fitted(river), [levels(-12, -12, -40, -40)])
    assert plainly(said) == "The river stands at -12 cm, falling to -40 cm by afternoon."


def test_a_colon_may_part_a_score():
    colons = [replace(s, texts=(s.texts[0].replace("-", ":"),)) for s in made(match, 60)]
    said = text(Generator.fit(colons, FULL), colons[0], ("Town", "Villa", 3.0, 1.0, 5000.0))
    assert said.startswith("Town beat Villa 3:1")


def test_an_hour_next_to_a_known_one_counts_as_it():
    summer = levels(200, 200, 200, 250, hours=("07:00", "11:00", "15:00", "19:00"))
    assert texts(fitted(river), [summer])[0][0].endswith("250 cm by evening.")


def test_what_no_sentence_can_say_follows_as_raw_cells():
    night = levels(200, 200, 310, 250, hours=("06:00", "23:00", "01:00", "03:00"))
    (written,) = fitted(river).apply([night])
    assert (
        written.text
        == "The river stands at 200 cm.\n\nlevel: 200 (06:00); 310 (01:00); 250 (03:00)"
    )
    assert written.status == "incomplete" and "level (310 at 01:00" in written.reason
    assert not fitted(river).check(night, written.text)


def test_with_no_true_sentence_every_column_is_listed_as_the_file_has_it():
    cells = (("Town", "", "3", "1", "5 000"),)
    lonely = replace(made(match, 1)[0], rows=(("Town", None, 3.0, 1.0, None),), cells=cells)
    (written,) = fitted(match).apply([lonely])
    assert (written.status, written.text) == ("plain", "home: Town\nscored: 3\nconceded: 1")
    assert written.reason


@pytest.mark.parametrize(("level", "status"), [(1500, "ok"), (9999, "none"), (-9999, "none")])
def test_a_record_flood_is_said_and_a_gap_code_is_not(level, status):
    (written,) = fitted(river).apply([levels(200, 200, level, level)])
    assert written.status == status
    assert (
        f"{level} cm" in written.text if written.text else f"level is {level} at" in written.reason
    )


def test_a_column_that_texts_never_state_may_hold_anything():
    (series,) = made(sensors, 1, start=900)
    wild = replace(series, rows=tuple((*row[:-1], 9999.0) for row in series.rows))
    assert texts(fitted(sensors, 30), [wild]) == [list(series.texts)]
    assert "not found to state: 'probe 0'" in " ".join(fitted(sensors, 30).notes)


def test_the_wordings_that_no_column_explains_are_listed():
    assert "not used: 'under ice' (34)" in " ".join(fitted(river).notes)


def test_equal_values_give_equal_text():
    hours = [f"2026-01-10T{hour}:00" for hour in ("06:00", "10:00", "14:00", "18:00")]
    for level in range(100, 130):
        spellings = [hours, [f"{hour}+00:00" for hour in hours]]
        series = [levels(level, level, 200, 200, hours=own) for own in spellings]
        assert len({*map(tuple, texts(fitted(river), series, decoder="roulette"))}) == 1


def test_with_no_value_it_gives_a_reason():
    (written,) = fitted(river).apply([levels(None, None, None, None)])
    assert written.status == "none" and "no value" in written.reason


def test_a_gap_is_passed_over():
    ((said,),) = texts(fitted(river), [levels(200, None, None, 260)])
    assert plainly(said) == "The river stands at 200 cm, rising to 260 cm by evening."


def test_each_statement_names_its_row_even_in_a_long_series():
    (series,) = made(load, 1, start=900)
    (written,) = fitted(load, 30).apply([series])
    citations = written.candidates[0].citations
    assert len(citations) == 3
    assert all(float(words) == series.rows[row][1] for _, row, words, _ in citations)


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("The river stands at 200 cm, rising to 260 cm by afternoon.", None),
        (
            "The river stands at 210 cm, rising to 260 cm by afternoon.",
            '"210" is false: level is 200',
        ),
        (
            "The river stands at 200 cm, falling to 260 cm by afternoon.",
            r"falling.* change\(level\) < 0",
        ),
        ("The river stands at 200 cm, rising to 260 cm by late morning.", "morning|260"),
        ("The river stands at 200 cm.", r"leaves out level \(260 at 14:00"),
    ],
)
def test_the_check_names_what_a_text_gets_wrong(words, fault):
    found = fitted(river).check(levels(200, 200, 260, 260), words)
    assert re.search(fault, " ".join(map(str, found))) if fault else not found


def test_a_tolerance_can_be_set():
    loose = fitted(river, settings=FULL.but(tolerances={"level": 15}).model_dump_json())
    assert (fitted(river).tolerances(), loose.tolerances()) == ({"level": 0.5}, {"level": 15})
    assert not loose.check(levels(200, 200, 200, 200), "The river stands at 210 cm.")
    with pytest.raises(InputError, match="Those are: level"):
        Generator.fit(made(river, 30), FULL.but(tolerances={"depth": 1}))


def rewritten(series, change):
    def other(words):
        return re.sub(r"\d+", lambda found: change(int(found[0])), words)

    return [replace(one, texts=(other(one.texts[0]),)) for one in series]


def test_careless_writers_do_not_make_the_tolerance_loose():
    rng = Random(0)
    careless = rewritten(made(river, 80), lambda level: str(level + rng.randint(-30, 30)))
    spread = pstdev(level for one in careless for _, level in one.rows)
    assert Generator.fit(careless, FULL).tolerances()["level"] <= 0.15 * spread


def test_writers_who_run_above_the_data_are_followed_only_if_asked():
    high = rewritten(made(river, 80), lambda level: str(level + 20))
    kept, following = (Generator.fit(high, FULL.but(follow_writers=f)) for f in (False, True))
    assert "about 20 above the data" in " ".join(kept.notes)
    flat = [levels(200, 200, 200, 200)]
    assert texts(kept, flat) == [["The river stands at 200 cm."]]
    assert texts(following, flat) == [["The river stands at 220 cm."]]


def test_texts_may_use_another_unit():
    metres = Generator.fit(rewritten(made(river, 80), lambda cm: f"{cm / 100:.2f}"), FULL)
    assert "another unit" in " ".join(metres.notes)
    assert " 2.05 " in texts(metres, [levels(205, 205, 205, 205)])[0][0]


def test_texts_about_other_series_are_refused():
    pairs = zip(made(river, 60), made(river, 60, start=500), strict=True)
    with pytest.raises(InputError, match="too few to learn from"):
        Generator.fit([replace(one, texts=other.texts) for one, other in pairs], FULL)


@pytest.mark.parametrize(
    ("time", "refused"),
    [
        ("2026-01-20T{}+01:00", False),
        ("2026-07-20T{}+02:00", False),
        ("2026-07-20T{}", False),
        ("2026-01-20T{}+00:00", True),
        ("2026-07-20T{}-04:00", True),
    ],
)
def test_words_of_time_are_not_carried_to_another_clock(time, refused):
    def on(pattern, one):
        return replace(one, rows=tuple((pattern.format(hour), level) for hour, level in one.rows))

    zagreb = Generator.fit([on("2026-01-10T{}+01:00", one) for one in made(river, 30)], FULL)
    (written,) = zagreb.apply([on(time, levels(200, 200, 200, 260))])
    assert "--timezone" in written.reason if refused else written.candidates


SETTINGS = [FULL, PRESETS["classic"], FULL.but(method="nearest"), FULL.but(template="LEVEL1 cm")]


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda settings: settings.writer)
def test_a_text_depends_on_its_series_and_the_seed_alone(settings):
    generator, series = fitted(river, settings=settings.model_dump_json()), made(river, 12, 900)
    state = generator.state()
    saved = State(json.loads(json.dumps(state.values, allow_nan=False)), state.arrays)
    loaded = Generator.from_state(saved, settings)
    how = {"decoder": "roulette"} if settings.writer in ("conditioned", "treebank") else {}
    written = texts(generator, series, **how)
    assert all(written)
    assert [texts(loaded, [one], **how)[0] for one in series[::-1]] == written[::-1]
    assert (texts(generator, series, seed=1, **how) != written) == bool(how)
    assert loaded.rules() == generator.rules()
    assert Generator.fit(made(river, 80), settings).state().values == state.values


@pytest.mark.parametrize(
    ("settings", "decoder"), [(FULL, "viterbi"), (FULL, "bigram"), (SETTINGS[3], "greedy")]
)
def test_a_decoder_that_does_not_suit_the_method_is_refused(settings, decoder):
    with pytest.raises(InputError, match="decoder"):
        texts(fitted(river, settings=settings.model_dump_json()), made(river, 1), decoder=decoder)


def test_rules_say_what_triggers_them():
    triggers = {rule.right: rule.triggers for rule in fitted(river).rules()}
    assert "change(level) > 0" in triggers["…, rising to {level} cm by {hour(time):words}."]
    assert "within(hour(time), 13, 15)" in triggers["afternoon"]


def test_a_template_is_filled_as_in_the_thesis():
    columns = (TIME, Column("direction", "direction"), *numbers("speed"))
    winds = zip(
        range(3, 24, 3), [202.5] * 4 + [225.0] * 3, [10, 12, 12, 12, 16, 17, 16], strict=True
    )
    rows = tuple((f"{hour:02}:00", direction, float(speed)) for hour, direction, speed in winds)
    series = [replace(made(river, 1)[0], columns=columns, rows=rows)]
    settings = FULL.but(template="DIRECTION1 SPEED1 later DIRECTION2 SPEED2")
    assert texts(Generator.fit(series, settings), series) == [["SSW 10 later SW 16"]]


def test_the_nearest_text_gets_the_values_of_its_series():
    nearest = fitted(river, settings=FULL.but(method="nearest").model_dump_json())
    ((said,),) = texts(nearest, [levels(203, 203, 257, 257)])
    assert re.findall(r"\d+", said)[0] == "203"


@pytest.mark.parametrize(
    ("pattern", "status"),
    [
        ("LEVEL1 cm, rising to LEVEL2 cm", "ok"),
        ("LEVEL1 cm", "incomplete"),
        ("LEVEL1 cm, falling to LEVEL2 cm", "false"),
    ],
)
def test_a_template_gets_its_status_from_the_check(pattern, status):
    generator = fitted(river, 200, FULL.but(template=pattern).model_dump_json())
    (written,) = generator.apply([levels(200, 200, 260, 260)])
    assert written.status == status and (written.reason is None) == (status == "ok")
