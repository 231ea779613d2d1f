import re
import tomllib
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.errors import InputError
from potka.services.generation.generator import Generator
from potka.services.generation.house.phrases import Replacer
from potka.services.generation.house.validation import validate
from potka.services.generation.settings import PRESETS, Decoding
from potka.services.models.modelfile import pack, unpack
from potka.services.readers.items import Column, Series

from .tables import CLUBS, HOURS, TIME, made, match, numbers

COLUMNS = (TIME, *numbers("speed", "temperature"))
RULES = """
ban = ["reaching"]
allow = ["in exposed places"]
require = ["max(temperature) >= 25"]

[replace]
"low around" = "lows near"

[columns.speed]
valid = [0, 90]

[[words]]
say = "Gale"
when = "30 <= max(speed) <= 40"

[[words]]
say = "Storm"
when = "max(speed) > 40"

[[sentences]]
text = "Frost, with a low of {min(temperature)}."
when = "min(temperature) < 0"
required = true

[[sentences]]
text = "Ice."
when = "max(temperature) < -50"
"""


def coast(rng):
    top, low = rng.randrange(3, 48), rng.randrange(-6, 15)
    rows = [(h, top - rng.randrange(3) * bool(n), low + 2 * n) for n, h in enumerate(HOURS)]
    word = "Calm" if top < 12 else "Breeze" if top < 34 else "Gale"
    aside = " in exposed places" * (rng.random() < 0.4)
    wind = f"{word}, {rng.choice(['up to', 'reaching'])} {top} knots{aside}"
    return COLUMNS, rows, f"{wind}. Low around {low}."


def day(speed=20, low=5, high=None):
    degrees = [low, *[high or low + 3] * (len(HOURS) - 1)]
    rows = zip(HOURS, [speed, *[speed - 1] * len(HOURS)], degrees, strict=False)
    return Series("day", COLUMNS, tuple((hour, float(s), float(t)) for hour, s, t in rows))


def fit(series, rules, language="en"):
    """As it is after saving and loading."""
    settings = PRESETS["full"].but(rules=rules, language=language)
    return Generator.from_state(unpack(pack(Generator.fit(series, settings).state())), settings)


def texts(generator, series):
    (draft,) = generator.apply([series], Decoding(candidates=10))
    assert draft.status == "ok", draft.reason
    return [candidate.text for candidate in draft.candidates]


@pytest.fixture(scope="module")
def ruled():
    return fit(made(coast, 150), RULES)


@pytest.fixture(scope="module")
def printed():
    return fit(made(coast, 150), None)


@pytest.mark.xdist_group("ruled")
class TestRules:
    def test_ban_allow_and_replace(self, ruled):
        assert set(texts(ruled, day())) == {
            "Breeze, up to 20 knots. Lows near 5.",
            "Breeze, up to 20 knots in exposed places. Lows near 5.",
        }

    @pytest.mark.parametrize(
        ("speed", "word"),
        [(29, "Breeze"), (30, "Gale"), (40, "Gale"), (41, "Storm"), (80, "Storm")],
    )
    def test_words_beat_what_was_learned(self, ruled, speed, word):
        assert {text.partition(",")[0] for text in texts(ruled, day(speed))} == {word}

    def test_a_required_sentence_takes_the_place_of_one_that_says_no_more(self, ruled):
        assert {t.partition(". ")[2] for t in texts(ruled, day(low=-3))} == {
            "Frost, with a low of -3."
        }

    def test_what_is_required_and_cannot_be_said_is_listed(self, ruled):
        (draft,) = ruled.apply([day(high=28)])
        assert draft.status == "incomplete" and "28" in draft.text.partition("\n\n")[2]

    def test_a_value_that_is_not_valid_gives_no_text(self, ruled):
        (draft,) = ruled.apply([day(91)])
        assert draft.status == "none" and "0 to 90" in draft.reason

    def test_a_rule_that_never_applies_is_named(self, ruled):
        idle = [note for note in ruled.notes if "never applies" in note]
        assert [re.search(r"line (\d+)", note)[1] for note in idle] == ["4", "25"]

    @pytest.mark.parametrize(
        ("series", "text", "found"),
        [
            (day(31), "Gale, up to 31 knots. Lows near 5.", []),
            (day(45), "Gale, up to 45 knots. Lows near 5.", [("contradicts the data", "Gale")]),
            (
                day(),
                "Breeze, up to 20 knots. Low around 5.",
                [("breaks a house rule", "Low around")],
            ),
            (
                day(),
                "Breeze, reaching 20 knots. Lows near 5.",
                [("breaks a house rule", "reaching")],
            ),
            (day(low=-3), "Breeze, up to 20 knots. Lows near -3.", [("leaves out", None)]),
            (day(low=-3), "Breeze, up to 20 knots. Frost, with a low of -3.", []),
            (
                day(low=-3),
                "Breeze, up to 20 knots. Lows near -3. Frost, with a low of -9.",
                [("contradicts the data", "-9")],
            ),
            (
                day(),
                "Breeze, up to 20 knots. Frost, with a low of 5.",
                [("contradicts the data", "Frost, with a low of 5")],
            ),
        ],
    )
    def test_they_bind_the_check(self, ruled, series, text, found):
        findings = ruled.check(series, text)
        assert [(f.kind, f.end and text[f.start : f.end]) for f in findings] == found

    def test_they_are_printed_with_the_rulebook(self, ruled):
        book, given = tomllib.loads(ruled.rulebook()), tomllib.loads(RULES)
        for key in ("ban", "allow", "require", "replace", "columns"):
            assert book[key] == given[key]
        for key in ("words", "sentences"):
            assert book[key][:2] == given[key]


@pytest.mark.xdist_group("printed")
class TestPrintedRulebook:
    def test_given_back_it_changes_nothing(self, printed):
        again, series = fit(made(coast, 150), printed.rulebook()), made(coast, 15, start=900)
        assert again.rulebook() == printed.rulebook()
        assert again.apply(series) == printed.apply(series)

    @pytest.mark.parametrize("with_texts", [True, False])
    def test_edited_it_says_just_what_the_file_says(self, printed, with_texts):
        blocks = printed.rulebook().replace("Low around {", "Down to {").split("\n\n")
        edited = "\n\n".join(block for block in blocks if "reaching" not in block)
        series = [one if with_texts else replace(one, texts=()) for one in made(coast, 150)]
        drafts = texts(fit(series, edited), day(36))
        sentences = {one.strip() for text in drafts for one in text.split(".") if one}
        assert sentences == {"Gale, up to 36 knots", "Down to 5"}

    def test_the_check_finds_a_negation_a_claim_and_an_empty_text(self, printed):
        def found(text):
            return [(f.kind, f.end and text[f.start : f.end]) for f in printed.check(day(36), text)]

        assert found("No gale, up to 36 knots. Low around 5.") == [("contradicts the data", "No")]
        assert found("Gale, up to 36 knots. Low around 5. Hail in Pula.") == [
            ("not in the data", "Hail"),
            ("not in the data", "Pula"),
        ]
        assert {kind for kind, _ in found("")} == {"leaves out"}


def test_rules_alone_make_a_generator():
    rules = """
        [[sentences]]
        text = "Wind peaks at {speed} knots at {time}"
        when = "Speed == max(speed)"
        [[sentences]]
        text = "It averages {mean(temperature)} degrees."
        [[sentences]]
        text = "Frost."
        when = "min(temperature) < 0"
    """
    generator = fit([day()], rules)
    assert texts(generator, day(70.5, low=-1, high=2)) == [
        f"Wind peaks at 70.5 knots at {next(iter(HOURS))}. It averages 1.3 degrees. Frost."
    ]
    assert not generator.check(day(), texts(generator, day())[0])


def test_a_form_is_used_where_its_word_stands_and_teaches_its_case():
    def town(name):
        return Series(name, (Column("grad", "category"),), ((name,),))

    rules = '[forms]\n"Poreč" = ["u Poreču"]\n"Zadar" = ["u Zadru"]\n"Rijeka" = ["u Rijeci"]\n'
    rules += '[[sentences]]\ntext = "Igra se u {grad}."'
    generator = fit([town("Poreč"), town("Zadar"), town("Rijeka")], rules, "hr")
    assert texts(generator, town("Zadar")) == ["Igra se u Zadru."]
    assert texts(generator, town("Pula")) == ["Igra se u Puli."]
    assert [f.kind for f in generator.check(town("Poreč"), "Igra se u Zadru.")] == [
        "contradicts the data"
    ]


@pytest.mark.parametrize(
    ("rules", "line", "cause"),
    [
        ('ban = [\n"a",\n"b"', 3, "not valid TOML"),
        ('\nbans = ["a"]', 2, "no key 'bans'"),
        ('ban = "a"', 1, "takes a list"),
        ('[replace]\n"a" = "b"\n[columns.speed]\nvalid = [0, 1]\nban = []', 5, "above the first"),
        ('require = [\n"speed > 1",\n"sped > 1",\n]', 3, "Did you mean speed?"),
        ('require = ["speed = 1"]', 1, "Compare with =="),
        ('require = ["max(speed)"]', 1, "not a condition"),
        ("require = [\"speed > 'high'\"]", 1, "compares a number with text"),
        ("require = [\"__import__('os').system('true')\"]", 1, "not an expression"),
        ("require = [\"time > '12:00'\"]", 1, "hour(time)"),
        ("[columns.speed]\nvalid = [9, 0]", 2, "lowest value first"),
        ("[columns.gust]\nvalid = [0, 9]", 1, "no column 'gust'"),
        ('[[sentences]]\ntext = "A."\n\n[[sentences]]\ntext = "{max(sped)}."', 5, "no column"),
        ('[[sentences]]\ntext = "Up to {speed."', 2, "braces"),
        ('[[sentences]]\nwhen = "speed > 1"', 1, "text is missing"),
        ('ban = ["frost"]\n[[sentences]]\ntext = "Frost."', 3, "conflicts with the ban"),
        ('[replace]\n"a" = "b"\n"b" = "c"', 2, "replaced too"),
        ('[forms]\n"Pula" = ["Puli"]', 2, "the word that comes before"),
        (
            '[[words]]\nsay="Gale"\nwhen="speed > 1"\n[[words]]\nsay="gale"\nwhen="speed > 2"',
            6,
            "already has another condition",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_cause(rules, line, cause):
    with pytest.raises(InputError) as refused:
        validate(PRESETS["full"].but(rules=rules), COLUMNS, "house.toml")
    assert f"house.toml, line {line}: " in str(refused.value) and cause in str(refused.value)


@given(st.lists(st.sampled_from(["rain", "Rain", "heavy", "low", "around", ","]), min_size=1))
def test_replacing_twice_changes_nothing_more(words):
    replaced = Replacer({"rain": "heavy rain", "low around": "lows near"})
    once = replaced(" ".join(words))
    assert replaced(once) == once and "low around" not in once


def test_a_reworded_cell_is_still_aligned_and_checked():
    series = made(match, 80)
    generator = fit(series, '[replace]\n"Town" = "City"')
    plain = fit(series, None)
    for one in (own for own in made(match, 30, start=900) if "Town" in own.rows[0]):
        (draft,), (usual,) = generator.apply([one]), plain.apply([one])
        assert draft.text == usual.text.replace("Town", "City")
        assert not generator.check(one, draft.text)


def test_the_houses_sentences_keep_their_own_facts():
    rules = """
        require = ["max(temperature) > 15"]
        sentences = [
          { text = "Low {min(temperature)}." },
          { text = "Winds of {min(speed)} at least." },
          { text = "Winds of {max(speed)} at most." },
          { text = "Cool.", when = "min(temperature) < 12" },
          { text = "Take a coat.", when = "min(temperature) < 12" },
        ]
    """
    generator = fit([day(), day(low=10, high=18)], rules)
    assert texts(generator, day()) == [
        "Low 5. Winds of 19 at least. Winds of 20 at most. Cool. Take a coat."
    ]
    (warm,) = generator.apply([day(low=10, high=18)])
    assert warm.status == "incomplete" and "max(temperature) > 15" in warm.reason
    swapped = generator.check(day(), "Low 5. Winds of 20 at least. Winds of 19 at most.")
    assert [finding.kind for finding in swapped] == ["contradicts the data"] * 2


def result(rng, draws=True):
    home, away = rng.sample(CLUBS, 2)
    ours, theirs = (rng.randrange(4), rng.randrange(4)) if draws else rng.sample(range(4), 2)
    crowd, columns = rng.randrange(300, 900), [Column(n, "category") for n in ("home", "away")]
    said = {
        1: f"{home} beat {away} {ours}-{theirs}.",
        0: f"{home} drew {ours}-{theirs} with {away}.",
        -1: f"{home} lost {theirs}-{ours} to {away}.",
    }[(ours > theirs) - (ours < theirs)]
    row = home, away, ours, theirs, crowd
    columns += numbers("home_goals", "away_goals", "crowd")
    return columns, [row], f"{said} The crowd was {crowd}."


@pytest.mark.parametrize("is_learned", [True, False])
def test_a_draw_is_learned_or_ruled_and_a_false_defeat_is_found(is_learned):
    rule = """[[sentences]]
        text = "{home} drew {home_goals}-{away_goals} with {away}."
        when = "home_goals == away_goals"
    """
    series = made(partial(result, draws=is_learned), 110)
    generator = fit(series, None if is_learned else rule)
    draw, win = (
        replace(series[0], rows=(("Town", "Villa", 2.0, goals, 450.0),)) for goals in (2.0, 1.0)
    )
    assert texts(generator, draw) == ["Town drew 2-2 with Villa. The crowd was 450."]
    findings = generator.check(win, "Town lost 2-1 to Villa. The crowd was 450.")
    assert {finding.kind for finding in findings} == {"contradicts the data"}
