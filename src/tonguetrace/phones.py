"""The English phones that the default model knows, in ARPAbet."""

IPA = dict(
    pair.split("=")
    for pair in (
        "SIL=· AA=ɑ AE=æ AH=ʌ AO=ɔ AW=aʊ AY=aɪ EH=ɛ ER=ɝ EY=eɪ IH=ɪ IY=iː OW=oʊ OY=ɔɪ UH=ʊ UW=uː "
        "B=b CH=tʃ D=d DH=ð F=f G=ɡ HH=h JH=dʒ K=k L=l M=m N=n NG=ŋ P=p R=r S=s SH=ʃ T=t TH=θ V=v "
        "W=w Y=j Z=z ZH=ʒ"
    ).split()
)
PHONES = tuple(IPA)
SILENCE = "SIL"
MANNERS = {
    "vowel": PHONES[1:16],
    "stop": ("P", "B", "T", "D", "K", "G"),
    "fricative": ("F", "V", "TH", "DH", "S", "Z", "SH", "ZH", "CH", "JH"),
    "nasal": ("M", "N", "NG"),
    "approximant": ("L", "R", "W", "Y", "HH"),
}
VOWELS = MANNERS["vowel"]
FRICATIVE_PLACES = {
    **dict.fromkeys(("F", "V"), "labiodental"),
    **dict.fromkeys(("TH", "DH"), "dental"),
    **dict.fromkeys(("S", "Z"), "alveolar"),
    **dict.fromkeys(("SH", "ZH", "CH", "JH"), "postalveolar"),
}

# Other spellings: more IPA, TIMIT's extra symbols, and MOCHA's British set.
_OTHER_SPELLINGS = dict(
    pair.split("=")
    for pair in (
        "i=IY u=UW a=AA ə=AH ɚ=ER ɜ=ER ɒ=AA ɹ=R ɾ=D e=EY o=OW əʊ=OW ax=AH ix=IH axr=ER dx=D sp=SIL "
        "pau=SIL @=AH @@=ER ii=IY uu=UW oo=AO ai=AY ei=EY oi=OY ou=OW h=HH"
    ).split()
)
_SPELLINGS = {ipa: phone for phone, ipa in IPA.items()} | _OTHER_SPELLINGS


def as_arpabet(label: str) -> str:
    """The phone that a label names, in ARPAbet or IPA; or the label itself if it names none."""
    bare = label.strip().rstrip("012")
    if bare.upper() in IPA:
        return bare.upper()
    return _SPELLINGS.get(bare) or _SPELLINGS.get(bare.strip("ːˈˌʰ").lower(), label)
