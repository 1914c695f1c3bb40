"""The drawing's colours, for a light and a dark background."""

_LIGHT_AND_DARK = {
    "air": ("#ffffff", "#16181c"),
    "cavity": ("#fcf5f0", "#1f1e21"),
    "concha": ("#f8e9e0", "#30292a"),
    "skin": ("#f4dac6", "#6b5348"),
    "soft": ("#ecb9a8", "#96645c"),
    "lip": ("#e09a90", "#b06f69"),
    "bone": ("#fbf3e2", "#998a76"),
    "bone_line": ("#d6bda2", "#4f3f36"),
    "cartilage": ("#e9d0b4", "#85735f"),
    "tooth": ("#ffffff", "#e9e6df"),
    "tongue": ("#dc7679", "#cc6469"),
    "muscle": ("#cd6468", "#b8555b"),
    "dark": ("#47222a", "#200f13"),
    "line": ("#5e433b", "#dcc8bc"),
    "text": ("#2b2622", "#ece6e1"),
    "band": ("#a3243b", "#ffb3b8"),
    "closure": ("#0b7a6b", "#4fe0c8"),
    "voice": ("#e8890c", "#ffb347"),
    "breath": ("#4b9bd6", "#6cb8f0"),
    "unknown": ("#e9e6e3", "#3a3b3f"),
    "unknown_line": ("#8b8580", "#9a9ca1"),
    "second": ("#1668b8", "#7cc0ff"),
    "sensor": ("#2b2622", "#ffffff"),
}
COLOURS = {
    theme: {name: pair[index] for name, pair in _LIGHT_AND_DARK.items()}
    for index, theme in enumerate(("light", "dark"))
}
