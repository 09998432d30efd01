"""Telling from its subject whether a commit fixes the product's behaviour."""

import re


def _any_word(*alternatives: str) -> re.Pattern[str]:
    """Each string lists patterns for whole words, separated by spaces. In a pattern, `_` stands for a space."""
    patterns = (pattern.replace("_", r"[ _-]") for words in alternatives for pattern in words.split())
    return re.compile(rf"(?<![a-zа-яёäöüáéíóúñ])(?:{'|'.join(patterns)})(?![a-zа-яёäöüáéíóúñ])", re.IGNORECASE)


def _in_any_script(words: re.Pattern[str], unspaced: str) -> re.Pattern[str]:
    """Chinese and Japanese put no spaces between words."""
    return re.compile("|".join([words.pattern, *unspaced.split()]), re.IGNORECASE)


# As in `[JIRA-12] :bug: fix(parser)!: …`.
_TAGS = re.compile(r"(?:\s|\[[A-Z]+-\d+\]|[A-Z]+-\d+:?|#\d+:?|:[a-z\d_+-]+:|[^\w\s\[\x00-\x7f]|[^\w\s\[]+\s)*")
# What gitmoji and its kin mean by them.
_FIX_EMOJI = re.compile(r"[🐛🐞🪲🚑🩹🔒⏪]|:(?:bug|(?:lady_)?beetle|ambulance|adhesive_bandage|lock|rewind):")
_OTHER_EMOJI = re.compile(
    r"[✨🎉📝📚📖✏💡🎨♻✅🧪💚👷🚨🏷🔖⬆⬇📌🌐📄]|:(?:sparkles|tada|memo|books?|pencil2?|bulb|art|recycle|white_check_mark"
    r"|test_tube|green_heart|construction_worker|rotating_light|label|bookmark|arrow_(?:up|down)|pushpin"
    r"|globe_with_meridians|page_facing_up):"
)
_CONVENTIONAL = re.compile(r"\[?(?P<type>\w+)(?:\s?[(（](?P<scope>[^)）]*)[)）])?!?\s?[:：\]]\s*(?P<rest>.*)")
_FIX_TYPES = {"fix", "fixed", "fixes", "bug", "bugfix", "hotfix", "security", "revert"}
_OTHER_TYPES = re.compile(r"feat(ure)?|docs?|tests?|style|refactor(ing)?|perf|ci|build|chore|deps|release|bump")

_REVERT = re.compile(r'(?:revert(?:s|ed|ing)?|roll(?:ed)?\s?back|back(?:ed)? out)\b\s*"?(?P<what>.*)', re.IGNORECASE)
# A ticket is closed in these words whatever it asked for.
_CLOSES_TICKET = re.compile(
    r"\b(?:fix(?:e[sd])?|resolve[sd]?|close[sd]?):?\s+(?:for\s+)?(?:issue\s*)?(?:[\w./-]*#\d+|[a-z]+-\d+|\d+\b|http\S+)",
    re.IGNORECASE,
)
_ADDS = re.compile(
    r"(?:add(?:s|ed|ing)?|implement(?:s|ed)?|introduce[sd]?|support|allow|enable|new|create[sd]?)\b|新增|添加|增加",
    re.IGNORECASE,
)
_ADDS_A_FIX = _any_word("to_fix fix_for workaround")
# The second is what GitHub calls the commit that answers a security advisory.
_OPENS_WITH_FIX = re.compile(
    r"\[?fix(?:e[sd])?\W+(?:for|issue|http|\d|[a-z]+-\d)|Merge commit from fork", re.IGNORECASE
)
_REPAIRS = _in_any_script(
    _any_word(
        r"(?:bug|hot)?fix(?:e[sd]|ing)?(?!_(?:size|width|length|point|position)) bugs? repair(?:s|ed)? regressions?",
        r"work(?:s|ed)?_?around ^correct(?:s|ed)? ^resolve[sd]?_(?:an?_)?(?:issue|problem|error)s?",
        r"исправ\w+ почин\w+ устран\w+ (?:по|за|хот)?фикс(?:ил[аи]?|ы|ить)? баг[аиу]?",
        r"beh[eo]b\w* korrigier\w+ korrektur\w* reparier\w+ gefixt fehlerbehebung\w*",
        r"corrig\w+ correg\w+ correcci[oó]n(?:es)? arregl\w+ solucion(?:a|ar|ad[oa]s?) repar(?:a|ar|ad[oa])",
    ),
    "修复 修復 修正 解决 解決 纠正 バグ 不具合 直し 直す",
)
_SYMPTOM = _any_word(
    r"crash(?:e[sd]|ing)? segfaults? panics? deadlocks? race(?:_conditions?|s)? leak(?:s|ed|ing)? hang(?:s|ing)?",
    r"overflows? infinite_(?:loop|recursion) off_by_one npe nullpointer\w* nomethoderror corrupt\w* broken",
    r"xss csrf_(?:issue|attack) (?:sql|header|command)_injection vulnerabilit\w+ cve-\d+-\d+ redos",
    r"incorrect(?:ly)? wrong(?:ly)? erroneous(?:ly)? correctly properly accidental(?:ly)? ^restor(?:e[sd]?|ing)",
    r"(?:does_?n[o']?t|do_?n[o']?t|not|no_longer)_(?:work(?:s|ing)?|fail|raise|throw|break|lose|swallow)",
    r"(?:error|exception|failure|fails|500)_(?:when|if|while)",
    r"(?:avoid|prevent)\w*_(?:\w+_){0,2}\w*(?:error|exception)s?",
    r"^prevent(?:s|ed)? ^handle_(?:\w+_)?(?:null|nil|none|empty|missing|invalid|malformed)",
)
# What is wrong with these does not reach a user of the program.
_CHORE = _in_any_script(
    _any_word(
        r"typos? spelling misspell\w* grammar grammatical punctuation wording docs? documentation docstrings?",
        r"(?:java|js|go|r|k)docs? document(?:ed)?_that",
        r"readme changelog comments?(?=\W*$|_(?:in|on|for|of)_) guides? examples? (?:broken|dead|doc)_links? copyright",
        r"lint\w* \w+lint rubocop flake8 pep_?8 mypy pyright ruff prettier gofmt checkstyle offenses? warnings?",
        r"typings?(?!_(?:indicator|event|status|in|into|speed)) type_?(?:hint|annotation|check|stub|ignore)\w*",
        r"type_errors (?:ts|typescript|flow)_(?:errors?|types?|issues?|complaints?) tsc pyre pytype sorbet",
        r"phpstan psalm clippy ^fix\w*_(?:(?:the|some|return)_)?types\b(?=\W*$|_(?:in|of|for)_|_\()",
        r"indent\w* white_?spaces? (?<!date_)(?<!time_)(?<!number_)formatting(?!_of) merge_conflicts? license",
        r"(?:unit)?tests? testing specs? fixtures? flak(?:y|e|es|iness) coverage benchmarks? devcontainer code_?style",
        r"ci travis appveyor github_actions? pipelines?(?=\W*$) gradle maven pom dev_?dependencies deps gitignore",
        r"builds?(?=\W*$|_(?:on|for|with|fail\w*|errors?|break\w*)\b)",
        r"опечат\w+ тест\w* документаци\w+ линт\w+ tippfehler rechtschreib\w+ schreibfehler doku\w*",
        r"erratas? ortograf\w+ tipogr[aá]fic\w+ pruebas? documentaci[oó]n",
    ),
    "错别字 錯別字 拼写 文档 注释 测试 单测 誤字 脱字 タイポ テスト ドキュメント",
)
_NAMES_A_TEST = re.compile(r"\b(?:Test[A-Z]\w+|[A-Z]\w+Tests?)\b")
# The part after these says when the fault shows, and may name anything.
_CIRCUMSTANCE = re.compile(r"\s(?:when|if|while|so that|because|and add\w*|and update\w*)\s", re.IGNORECASE)

_MERGE = re.compile(r"Merged? (?:pull request #\d+ from [^/\s]+/|(?:remote-tracking )?branch '|in )(?P<branch>[^'\s]+)")
_FIX_BRANCH = _any_word(r"(?:bug|hot)?fix(?:e?s)? bugs?")


def is_fix(subject: str, *, is_from_fix_branch: bool = False) -> bool:
    untagged = _TAGS.sub("", subject, count=1)
    tags, subject = subject[: len(subject) - len(untagged)], untagged
    if typed := _CONVENTIONAL.match(subject):
        if _OTHER_TYPES.fullmatch(typed["type"].lower()):
            return False
        if typed["type"].lower() in _FIX_TYPES:
            return not _is_chore(typed["scope"] or "") and not _is_chore(typed["rest"])
    if _FIX_EMOJI.search(tags):
        return not _is_chore(subject)
    if _OTHER_EMOJI.search(tags):
        return False
    # Telling a chore costs most, so it is asked last.
    return _reads_as_fix(subject, is_from_fix_branch) and not _is_chore(subject)


def _reads_as_fix(subject: str, is_from_fix_branch: bool) -> bool:
    if revert := _REVERT.match(subject):
        # To revert a revert is to bring the change back.
        return not _REVERT.match(revert["what"])
    if is_from_fix_branch:
        return True
    rest = _CLOSES_TICKET.sub("", subject).lstrip(" :,-.[]")
    if _ADDS.match(rest):
        return bool(_ADDS_A_FIX.search(rest))
    return bool(_REPAIRS.search(rest) or _SYMPTOM.search(rest) or _OPENS_WITH_FIX.match(subject))


def _is_chore(text: str) -> bool:
    topic = _CIRCUMSTANCE.split(text, maxsplit=1)[0]
    return bool(_CHORE.search(topic) or _NAMES_A_TEST.search(topic))


def merges_fix_branch(subject: str) -> bool:
    merge = _MERGE.match(subject)
    return bool(merge and _FIX_BRANCH.search(merge["branch"]) and not _CHORE.search(merge["branch"]))
