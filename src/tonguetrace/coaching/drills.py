"""Minimal pairs for the contrasts that learners most often miss."""

from tonguetrace.errors import TonguetraceError

AMERICAN = "en-us"
# For each language and contrast. Outside American English, each word has its phones after a colon,
# so that no other program is needed.
_DRILLS = {
    AMERICAN: {
        "r-l": "rock lock, right light, read lead, rake lake",
        "s-sh": "see she, sip ship, sell shell, mess mesh",
        "th-s": "think sink, thick sick, mouth mouse, path pass",
        "ee-i": "sheep ship, leave live, seat sit, feel fill",
        "t-k": "tea key, top cop, tool cool, bat back",
        "v-w": "vine wine, vest west, vet wet, veil whale",
    },
    "en-gb": {
        "r-l": "rock:ɹ.ɒ.k lock:l.ɒ.k, right:ɹ.aɪ.t light:l.aɪ.t, rake:ɹ.eɪ.k lake:l.eɪ.k",
        "th-s": "think:θ.ɪ.ŋ.k sink:s.ɪ.ŋ.k, thick:θ.ɪ.k sick:s.ɪ.k, path:p.ɑː.θ pass:p.ɑː.s",
        "ee-i": "sheep:ʃ.iː.p ship:ʃ.ɪ.p, leave:l.iː.v live:l.ɪ.v, seat:s.iː.t sit:s.ɪ.t",
        "ar-a": "heart:h.ɑː.t hat:h.æ.t, park:p.ɑː.k pack:p.æ.k, cart:k.ɑː.t cat:k.æ.t",
        "v-w": "vine:v.aɪ.n wine:w.aɪ.n, vest:v.ɛ.s.t west:w.ɛ.s.t, vet:v.ɛ.t wet:w.ɛ.t",
    },
    "de": {
        "ü-u": "Güte:ɡ.yː.t.ə gute:ɡ.uː.t.ə, spülen:ʃ.p.yː.l.ə.n spulen:ʃ.p.uː.l.ə.n",
        "ü-ie": "Züge:t͡s.yː.ɡ.ə Ziege:t͡s.iː.ɡ.ə, Bühne:b.yː.n.ə Biene:b.iː.n.ə",
        "ö-o": "schön:ʃ.øː.n schon:ʃ.oː.n, lösen:l.øː.z.ə.n losen:l.oː.z.ə.n",
        "ch-k": "Nacht:n.a.x.t nackt:n.a.k.t, Acht:a.x.t Akt:a.k.t",
    },
    "es": {
        "rr-r": "perro:p.e.r.o pero:p.e.ɾ.o, carro:k.a.r.o caro:k.a.ɾ.o",
        "r-l": "pero:p.e.ɾ.o pelo:p.e.l.o, mar:m.a.ɾ mal:m.a.l",
        "ñ-n": "caña:k.a.ɲ.a cana:k.a.n.a, uña:u.ɲ.a una:u.n.a",
    },
    "fr": {
        "u-ou": "tu:t.y tout:t.u, rue:ʁ.y roue:ʁ.u, vu:v.y vous:v.u",
        "u-i": "vu:v.y vie:v.i, lu:l.y lit:l.i",
        "on-o": "bon:b.ɔ̃ beau:b.o, mon:m.ɔ̃ mot:m.o",
    },
}
LANGUAGES = tuple(_DRILLS)


def drills(language: str = AMERICAN) -> dict[str, list[str]]:
    """For each contrast, texts to practise.

    >>> drills()["ee-i"][0], drills("fr")["u-ou"][0]
    ('sheep ship', 'tu tout')
    """
    if not (own := _drills_of(language)):
        raise TonguetraceError(f"there are drills for {', '.join(LANGUAGES)}, and none for {language}")
    return {
        contrast: [" ".join(word.partition(":")[0] for word in pair.split()) for pair in pairs.split(", ")]
        for contrast, pairs in own.items()
    }


def pronunciations(language: str) -> dict[str, list[tuple[str, ...]]]:
    """The IPA of the drills' words, in small letters, where the language needs it spelled out."""
    words = (word.partition(":") for pairs in _drills_of(language).values() for word in pairs.split())
    return {word.lower(): [tuple(phones.rstrip(",").split("."))] for word, _, phones in words if phones}


def _drills_of(language: str) -> dict[str, str]:
    return _DRILLS.get(language) or _DRILLS.get(language.partition("-")[0], {})
