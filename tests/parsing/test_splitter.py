"""Sentence boundaries, by kind of fault. `|` marks one at a space, and `^` one with no space."""

import re
from functools import cache

import pytest

from potka.services.languages.dictionary import Dictionary
from potka.services.parsing.splitter import Splitter

KINDS = {
    "units": [
        ("en", "The oven is at 180 °C.|Bread takes an hour.|Gusts hit 12 m/s.|Ferries stayed in."),
        ("en", "The lamp draws 60 W.|Cables are 3 m.|Cars do 70 mph.|Trucks lag by 5 min.|Fine."),
        ("en", "It froze at 30° F.|Pipes burst.|The peak is at 2000 m.|Climbers love it."),
        ("hr", "More ima 19 °C.|Bura nosi 90 km/h.|Palo je 12 cm.|Put traje 2 h.|Ceste su suhe."),
        ("sr", "Ветар достиже 40 км/ч.|Киша пада.|Море има 19 °C.|Сунце сија."),
        ("en", "We work from 9 A. M. Monday until 12 A.M today."),
        ("en", "In 1905 A. Einstein met 2 Dr. Browns at 221 St. John Street on 5 Jan. Monday."),
        ("hr", "Most stoji 10 mil. EUR, kaže dr. Kos."),
    ],
    "numbers": [
        (
            "hr",
            "Završilo je 2:0.|Set je dobila 6-4.|Drugi gubi 3 - 6.|Ocjena je 4,32.|Kraj.",
        ),
        ("hr", "Vlak kreće u 18.30.|Karte su skupe.|Brod kreće u 20.10.|Luka prima 1.500.|Kraj."),
        ("de", "Bayern siegte 3:1.|Anstoß war um 20.45.|Fans feierten den 3. Oktober."),
        ("hr", "Počinju 5.-7. Zagrebački susreti i 20. Dani kazališta."),
    ],
    "years": [
        ("hr", "Krajem 2021. Grad je kupio zgradu.|Škola postoji od 1998.|Učenika je sve više."),
        ("hr", "U sezoni 2019./2020. Dinamo je bio prvi.|Do 31.12.2026. Sabor mora glasati."),
        ("hr", "Na izborima 2016. HDZ je pobijedio.|Rođen je 1950.|Zagreb ga pamti."),
        ("hr", "Slikar je Ivo Kos (1842. - 1912.) iz Splita.|Od 15.3. Općina naplaćuje ulaz."),
        ("sr", "Од 2019. Општина бележи раст.|Отишао је 2004.|Влада ћути."),
        ("en", "In 2019.|Prices rose."),
    ],
    "letters": [
        ("hr", "Stavio je točku na i.|Dok su slavili, padala je kiša."),
        ("hr", "Voće ima vitamin C.|Liječnici ga hvale, kaže nam A. Kos."),
        ("en", "We need a plan B.|Investors agree with B. Gates and professor J. Baker."),
        ("hr", "Tvrtka Luka d. o. o. Split zove g. Kosa i o. Antu."),
        ("en", "See Roe v. Wade, i. e. Texas law."),
    ],
    "citations": [
        (
            "en",
            "Tides vary.[12]|Ports adapt.[3][4]|Ships wait.[5, 6]|Crews rest.[7–9]|All is well.",
        ),
        ("en", 'Tides vary.[a]|He said "go."[note 2]|Ports adapt.[citation needed]|Ships wait.'),
        ("en", "Tides vary.¹|Ports adapt.²,³|Ships wait.14,15|Crews rest. [6]|All is well. [7]"),
        ("en", "Kos et al. (2019a) agree.|Lee et al. [3] and Wu et al. (in press) do not."),
        ("en", "It holds (Kos et al. 2019).|It was shown by Wu et al.|The rest is new."),
        ("hr", "Kos i sur. (2011) mjerili su plimu.[2]|Luka je duboka."),
    ],
    "missing spaces": [
        ("en", "I like my school.^It is near.^Students walk there!^Why drive?^I don't know."),
        ("en", "We met in London.^It's big.^We left in 2019.^The heat was 35 °C.^We fled."),
        ("hr", "Idem u školu.^Ona je blizu.^Učenici pješače."),
        ("en", "Use ASP.NET or ASP.Net with Node.js and System.Console on Amazon.Com today."),
        ("en", "Open notes.Rmd or report.PDF and call os.Open(path) or java.util.List here."),
        (
            "en",
            "See https://a.org/b.It or www.school.It or mail ana@school.It or ana.Kos@b.hr now.",
        ),
        ("en", "Mr.Young has a Ph.D from St.Louis and reads J.K.Rowling on Yahoo!Mail daily."),
    ],
}


@cache
def splitter(language, units=False):
    return Splitter(Dictionary(language), units)


@pytest.mark.parametrize(
    ("language", "marked"),
    [pytest.param(*case, id=kind) for kind, cases in KINDS.items() for case in cases],
)
def test_boundaries(language, marked):
    text = marked.replace("|", " ").replace("^", "")
    assert list(splitter(language)(text)) == re.split(r"[|^]", marked)


def test_for_the_generator_any_abbreviation_after_a_number_is_a_unit():
    text = "Kos had 12 fgm. Marko had none."
    assert list(splitter("en", units=True)(text)) == ["Kos had 12 fgm.", "Marko had none."]
    assert list(splitter("en")(text)) == [text]
