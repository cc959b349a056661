"""Times `analyze`, `package` and `package --verify` on generated corpora."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "checks"))

from common import Argument, Study, measure, new_study, scaled_corpus


def report(study: Study, what: str, *arguments: Argument) -> None:
    cost = measure(study.command(*arguments))
    print(f"  {what:32} {cost.seconds:6.2f} s {cost.peak_mb:5.0f} MB", flush=True)


def main() -> None:
    for count in map(int, sys.argv[1:] or ["12629", "126290"]):
        with new_study(files=[scaled_corpus(count)]) as study:
            print(f"{count:,} issues")
            study.run("filter")
            report(study, "analyze", "analyze")
            study.edit_protocol("min_cases = 5", "min_cases = 6")
            report(study, "analyze, after a change", "analyze")
            study.run("run")
            report(study, "package", "package")
            archive = study.root / "replication.zip"
            report(study, "package --verify", "package", "--verify", archive)
            print(f"  the archive holds {archive.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
