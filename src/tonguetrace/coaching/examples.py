"""A word for each IPA symbol, with the letters that make the sound in brackets."""

from tonguetrace.phonetics.inventory import distance

_SAME_SOUND = 0.2  # by `distance`: length and aspiration make no difference


def _table(language: str, entries: str) -> dict[str, str]:
    pairs = (entry.split("=") for entry in entries.split())
    return {symbol: f"{language} {word}".strip() for symbol, word in pairs}


_EXAMPLES = {
    **_table(
        "",
        "i=s[ee] ɪ=s[i]t eɪ=d[ay] ɛ=b[e]d æ=c[a]t ɑ=f[a]ther ɔ=s[aw] oʊ=g[o] əʊ=g[o] ʊ=b[oo]k u=t[oo] "
        "ʌ=c[u]p ə=[a]bout ɝ=b[ir]d ɜ=b[ir]d aɪ=m[y] aʊ=n[ow] ɔɪ=b[oy] p=[p]en b=[b]ad t=[t]ea d=[d]og "
        "k=[k]ey ɡ=[g]o t͡ʃ=[ch]air d͡ʒ=[j]ump f=[f]ish v=[v]an θ=[th]in ð=[th]is s=[s]un z=[z]oo "
        "ʃ=[sh]oe ʒ=vi[s]ion h=[h]at m=[m]an n=[n]o ŋ=si[ng] l=[l]eg ɫ=fu[ll] ɹ=[r]ed w=[w]et j=[y]es "
        "t͡s=ca[ts] d͡z=be[ds] ʔ=uh[-]oh",
    ),
    **_table("British", "ɒ=h[o]t"),
    **_table("French", "y=t[u] ø=p[eu] œ=p[eu]r e=[é]té o=b[eau] ɛ̃=v[in] ɔ̃=b[on] ɑ̃=d[an]s ʁ=[r]ue ɥ=h[u]it"),
    **_table("German", "ʏ=f[ü]nf ɐ=bess[er] ç=i[ch] x=Bu[ch] χ=Ba[ch] ɔʏ=n[eu] p͡f=[Pf]erd"),
    **_table("Spanish", "a=c[a]sa r=pe[rr]o ɾ=pe[r]o ɲ=a[ñ]o β=la[v]ar ɣ=la[g]o"),
    **_table("Italian", "ʎ=fi[gl]io"),
    **_table("Polish", "ɨ=m[y] ɕ=[ś]ruba ʑ=[ź]le ʂ=[sz]um ʐ=[ż]aba t͡ɕ=[ć]ma d͡ʑ=[dź]wig ʈ͡ʂ=[cz]as"),
    **_table("Turkish", "ɯ=k[ı]z"),
    **_table("Swedish", "ʉ=h[u]s ʈ=ka[rt]a ɖ=bo[rd] ɳ=ba[rn] ɭ=pä[rl]a"),
    **_table("Dutch", "ʋ=[w]ater"),
    **_table("Welsh", "ɬ=[ll]aw"),
}


def example_of(symbol: str) -> tuple[str, str, str] | None:
    """The letters before the sound, its own, and those after it.

    >>> example_of("iː"), example_of("y")
    (('s', 'ee', ''), ('French t', 'u', ''))
    """
    nearest = min(_EXAMPLES, key=lambda known: distance(known, symbol))
    if distance(nearest, symbol) > _SAME_SOUND:
        return None
    before, _, rest = _EXAMPLES[nearest].partition("[")
    letters, _, after = rest.partition("]")
    return before, letters, after
