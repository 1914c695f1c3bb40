"""Labels for a take that has only a transcript."""

from dataclasses import replace

from tonguetrace.corpus.take import Take


def with_labels(take: Take) -> Take:
    """The same take if it has labels or nothing to make them from; otherwise with its transcript aligned."""
    if take.tiers or not take.transcript() or not take.has_sound:
        return take
    from tonguetrace.alignment.aligning import align

    # `align` finds a companion itself, and knows the times in subtitles.
    is_companion = take.words is None and "transcript" in take.companions
    tiers = align(
        take.file("sound"),
        text=None if is_companion else take.transcript(),
        language=take.language,
        channel=take.settings.sound.channel,
        model=take.inversion.model,
    )
    return replace(take, given_tiers=tiers)
