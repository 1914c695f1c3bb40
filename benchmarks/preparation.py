"""`check` on a real corpus, and bite-plate correction against a laboratory's own export."""

from collections import Counter

import tonguetrace
from benchmarks.common import DATA, run_parts
from benchmarks.tables import record
from simulation.bite_plate import bite_plate_difference


def check() -> None:
    findings = tonguetrace.check(DATA / "stem-e2va", recipe="stem-e2va")
    print(findings)
    kinds = Counter(kind for _, kind in {(finding.take, finding.kind) for finding in findings})
    record("check", [{"Finding": kind, "Takes or speakers": count} for kind, count in sorted(kinds.items())])


def bite_plate() -> None:
    heading = "Largest difference, mm"
    rows = [{"Transform": name, heading: mm} for name, mm in bite_plate_difference(DATA).items()]
    record("bite-plate", rows, {heading: ".4f"})


if __name__ == "__main__":
    run_parts([check, bite_plate])
