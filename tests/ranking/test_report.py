import textwrap

import pytest

from codedossier.ranking.report import read_report

ISSUE = textwrap.dedent("""\
    Totals are wrong in 2.1 for `Cart`
    <!-- Thank you for
         your report! -->
    ### Describe the bug
    - [x] I have searched the tracker
    The page says "your basket is empty" though it isn't. See [the shop](https://example.com/a) ![shot](a.png)
    **Expected behavior**
    - [ ] Keep the coupon
    ```python
    cart.total()
    ```
    >>> cart.count()
    3

    Traceback (most recent call last):
      File "shop/cart.py", line 3, in total
        return sum(prices)
    TypeError: unsupported operand in sum

    | numpy | 1.26.4 |
    - OS: Linux
    Python 3.12.1
""")


def test_the_parts_of_an_issue():
    report = read_report(ISSUE)
    assert report.title == "Totals are wrong in 2.1 for `Cart`"
    assert report.prose.split("\n") == [
        """The page says "your basket is empty" though it isn't. See [the shop] """,
        "- [ ] Keep the coupon",
    ]
    assert report.code == "cart.total()\n>>> cart.count()\n3"
    assert report.traced.strip() == "return sum(prices)"
    assert report.messages == ["unsupported operand in sum", "your basket is empty"]
    assert not (report.is_trace or report.is_one_line)


def test_line_endings_make_no_difference():
    assert read_report(ISSUE.replace("\n", "\r\n"))[1:] == read_report(ISSUE)[1:]


@pytest.mark.parametrize(
    "query", ["total = cart.total();", "Description", "upgrade to 2.0", "### Steps", "怎么压缩上下文"]
)
def test_one_line_is_a_title_whatever_it_looks_like(query):
    report = read_report(query)
    assert (report.title, report.is_one_line) == (query.strip("# "), True)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("### Describe the bug\n\nThe coupon is lost.\n\n### Version\n2.1", "The coupon is lost."),
        ("# The coupon is lost\nAt checkout.", "The coupon is lost"),
        ("```\ncart.total()\nValueError: no such coupon\n```", "no such coupon"),
        ("The coupon is lost. " + "It was there before. " * 30, "The coupon is lost."),
        ("![screenshot](https://example.com/coupon.png)", ""),
        ('<img src="https://example.com/coupon.png" width="300">', ""),
    ],
)
def test_what_stands_in_for_a_title(text, title):
    assert read_report(text).title == title


@pytest.mark.parametrize(
    "trace",
    [
        "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nKeyError: 'no such key'",
        'Exception in thread "main" java.lang.NullPointerException\n\tat a.B.c(B.java:12)\n\t... 3 more',
        "TypeError: x is not a function\n    at total (/srv/cart.js:3:9)\n    at /srv/app.js:1:1",
        "NoMethodError (undefined method `x' for nil):\napp/models/cart.rb:3:in `total'",
        "panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.f(0x1, 0x2)\n\t/srv/a.go:8 +0x1d",
    ],
)
def test_a_trace_is_one_only_without_the_reporters_words(trace):
    assert read_report(trace).is_trace
    assert not read_report(f"The total is wrong\n{trace}").is_trace


def test_a_long_log_keeps_its_start_its_end_and_its_error():
    lines = [f"served the page {'abcdefghij'[n % 10] * (n // 10 + 1)} in 3 ms" for n in range(700)]
    report = read_report("\n".join([*lines[:350], "ERROR the ledger is locked", *lines[350:], "shutting down"]))
    assert report.messages == ["the ledger is locked"]
    assert len(report.prose) < 5000 and report.prose.endswith("shutting down")
