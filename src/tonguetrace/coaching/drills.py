"""Minimal pairs for the contrasts that learners of English most often miss."""

DRILLS = {
    "r-l": ("rock lock", "right light", "read lead", "rake lake"),
    "s-sh": ("see she", "sip ship", "sell shell", "mess mesh"),
    "th-s": ("think sink", "thick sick", "mouth mouse", "path pass"),
    "ee-i": ("sheep ship", "leave live", "seat sit", "feel fill"),
    "t-k": ("tea key", "top cop", "tool cool", "bat back"),
    "v-w": ("vine wine", "vest west", "vet wet", "veil whale"),
}
