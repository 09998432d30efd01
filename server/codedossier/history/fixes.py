"""Telling from its subject whether a commit mends the product's behaviour."""

import re


def is_fix(subject: str, *, is_from_fix_branch: bool = False) -> bool:
    return is_from_fix_branch or bool(re.search(r"(?i)\bfix", subject))


def merges_fix_branch(subject: str) -> bool:
    return bool(re.search(r"(?i)^merge.*/fix", subject))
