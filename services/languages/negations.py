"""Negation words of the languages that have no subclass of `Language`.

Stop lists include these words, but the generator must not ignore them as it does stop words.
"""

_WORDS = {
    "bs": "ne ni nije nisu nema neće bez niti nikad",
    "cs": "ne ani není nejsou nemá nemají nebyl nebyla nebylo nebude bez nikdy",
    "da": "ikke ingen intet uden aldrig",
    "de": "nicht kein keine keinen keinem keiner ohne nie weder",
    "es": "no ni sin nunca ningún ninguna",
    "fi": "ei eivät eikä ilman",
    "hu": "nem nincs sem nélkül soha",
    "it": "non né senza mai nessun nessuna",
    "nb": "ikke ingen intet uten aldri",
    "nl": "niet geen zonder nooit",
    "pl": "nie ani bez nigdy",
    "pt": "não nem sem nunca nenhum nenhuma",
    "ru": "не ни нет без никогда",
    "sk": "nie ani nemá nemajú nebol nebola nebude bez nikdy",
    "sl": "ne ni niso nima brez niti nikoli",
    "sr": "ne ni nije nisu nema neće bez niti nikad не ни није нису нема неће без нити никад",
    "sv": "inte ingen inget inga utan aldrig",
    "uk": "не ні немає без ніколи",
}

NEGATIONS = {code: frozenset(words.split()) for code, words in _WORDS.items()}
