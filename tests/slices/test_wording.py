import pandas as pd
import pytest

from pearl_ops.report.wording import describe, describe_interval
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.parsing import parse_slice

TABLE = pd.DataFrame({"height": [49, 50, 51], "visibility": [0, 0.125, 1], "speed": [-1, 0, 1]})


@pytest.mark.parametrize(("interval", "text"), [((0.312, 0.448), "31%–45%"), ((0.1575, 0.1621), "15.8%–16.2%")])
def test_a_narrow_interval_keeps_its_width(interval, text):
    assert describe_interval(interval) == f"95% interval {text}"


@pytest.mark.parametrize(
    ("typed", "words", "meets"),
    [
        ("height > 50", "over 50 px tall", [0, 0, 1]),
        ({"height": "> 50 px"}, "over 50 px tall", [0, 0, 1]),
        ("height >= 50", "at least 50 px tall", [0, 1, 1]),
        ("height ≤ 50", "at most 50 px tall", [1, 1, 0]),
        ("height < 50", "under 50 px tall", [1, 0, 0]),
        ("visibility > 12.5%", "over 12.5% visible", [0, 0, 1]),
        ("speed > 0", "with speed over 0", [0, 0, 1]),
        ("speed <= 0", "with speed 0 or less", [1, 1, 0]),
    ],
)
def test_a_bound_reads_as_it_was_typed(typed, words, meets):
    terms = parse_slice(typed, TABLE, {})
    assert describe(terms) == f"people {words}"
    assert rows_meeting(TABLE, terms).tolist() == meets


def test_a_typed_bound_keeps_the_text_that_stored_reviews_hash():
    (term,) = parse_slice("height > 50", TABLE, {})
    assert (term.shown, repr(term)) == ("> 50", "Condition(column='height', operator='>=', value=50.00000000000001)")
