"""Scores the rules that tell fixes from other commits, against the model-labelled commits in fix_subjects.csv.

Sixty commits that are not merges were drawn at random from each of five repositories, after the rules were written.
Each was labelled from its subject alone: a fix corrects or reverts behaviour of the shipped program. Whoever tunes
the rules on the misses listed here has to draw and label a new sample.
"""

import argparse
import csv
import sys
from collections import Counter
from pathlib import Path

from codedossier.git.objects import Objects
from codedossier.history.commits.fixes import is_fix

LABELS = Path(__file__).with_suffix(".csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a full clone of each repository, by its short name")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every miss")
    options = parser.parse_args()
    outcomes: Counter[tuple[bool, bool]] = Counter()
    for row in csv.DictReader(LABELS.read_text().splitlines()):
        clone = options.clones / row["repository"].partition("/")[2]
        messages = Objects(clone).messages([row["commit"]]) if clone.is_dir() else {}
        if not messages:
            sys.exit(f"{clone} should be a full clone of {row['repository']}, with commit {row['commit']}")
        subject = messages.popitem()[1].subject
        expected, found = row["label"] == "fix", is_fix(subject)
        outcomes[expected, found] += 1
        if options.verbose and expected != found:
            print(f"{'missed' if expected else 'wrongly found'}: {subject}")
    right, wrong, missed = outcomes[True, True], outcomes[False, True], outcomes[True, False]
    print(f"{outcomes.total()} subjects, {right + missed} of them fixes")
    print(f"precision {right / (right + wrong):.2f}, recall {right / (right + missed):.2f}")


if __name__ == "__main__":
    main()
