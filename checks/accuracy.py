"""Scores the built-in study's filter against the shared labels, and fails if a score has dropped.

The labels are model-labelled, and the rules were tuned on them: these scores guard against
regressions, and overstate the accuracy on new issues. `--misses` lists the errors.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from common import SHARED, new_study, read_jsonl, require, scratch

NAMES = ("llama.cpp", "on-device-cases")
# How far a score may fall below the one recorded, for a change that trades one case for another.
SLACK = 0.005
# (field, measure): the study's target, and the score last recorded on all the labels.
SCORES = {
    ("retained", "recall"): (0.85, 0.962),
    ("retained", "precision"): (0.75, 0.936),
    ("cost", "f1"): (0.82, 0.956),
    ("cohort", "accuracy"): (0.85, 0.945),
    ("resource_category", "accuracy"): (0.80, 0.931),
    ("entry_point", "macro_f1"): (0.60, 0.815),
    ("models", "f1"): (0.85, 0.965),
    ("quantizations", "f1"): (0.85, 0.910),
    ("hardware", "f1"): (0.80, 0.978),
    ("backends", "f1"): (0.80, 0.948),
    ("metrics", "f1"): (0.80, 0.868),
}
LLAMA_CPP_COST_F1 = (0.78, 0.932)

Label = dict[str, Any]


def run_scorer(export: Path, labels: list[Label], option: str) -> str:
    path = export.with_name("labels.jsonl")
    path.write_text("".join(f"{json.dumps(label)}\n" for label in labels), encoding="utf-8")
    command = [sys.executable, str(SHARED / "score.py"), str(export), str(path), option]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the errors")
    arguments = parser.parse_args()
    issues = [SHARED / "data" / "issues" / f"{name}.jsonl" for name in NAMES]
    real, cases = (read_jsonl(SHARED / "data" / "labels" / f"{name}.jsonl") for name in NAMES)
    rows = [(" ".join(key), real + cases, *key, *bars) for key, bars in SCORES.items()]
    rows.append(("cost f1, llama.cpp alone", real, "cost", "f1", *LLAMA_CPP_COST_F1))
    with new_study(files=issues) as study, scratch() as folder:
        export = folder / "issues.jsonl"
        study.run("export", "issues", "--format", "jsonl", "-o", export)
        if arguments.misses:
            print(run_scorer(export, real + cases, "--misses"))
            return
        print(f"{'model-labelled':28}{'target':>8}{'score':>8}")
        dropped = []
        for name, labels, field, measure, target, recorded in rows:
            score = json.loads(run_scorer(export, labels, "--json"))[field][measure]
            print(f"{name:28}{target:8.2f}{score:8.3f}")
            if score < max(target, recorded - SLACK):
                dropped.append(f"{name} is {score:.3f}, recorded {recorded:.3f}")
    require(not dropped, "; ".join(dropped))


if __name__ == "__main__":
    main()
