"""One parser reads the numbers of files, conditions and settings."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from pearl_ops import PearlOpsError
from pearl_ops.core.numbers import number, number_at


@seed(0)
@given(
    value=st.floats(allow_nan=False, allow_infinity=False), mark=st.sampled_from(".,"), gap=st.sampled_from(["", " "])
)
def test_a_written_number_comes_back_in_any_unit(value, mark, gap):
    written = repr(value).replace(".", mark)
    assert number(written) == value
    assert number(f"{written}{gap}px", units=["%", "px"]) == value
    assert number(f"{written}{gap}%", units=["%", "px"]) == value / 100


@seed(0)
@given(hundredths=st.integers(-(10**9), 10**9), marks=st.sampled_from([",.", ".,", "\xa0,", "'."]))
def test_a_number_with_grouped_thousands_comes_back(hundredths, marks):
    written = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert number(written) == number(written, unclear=",.") == hundredths / 100


@pytest.mark.parametrize("written", ["", "%", "nan", "inf", "1e999", "1_000", "20px", "20%%", "1,2,3", True, None])
def test_anything_else_is_refused_with_its_place(written):
    with pytest.raises(PearlOpsError, match=r"^limit: .* is not a number; write"):
        number_at("limit:", written, units=["%"])


def test_only_an_unclear_mark_before_three_digits_is_refused():
    assert number("1,200") == number_at("limit:", "1.200") == number(1.2, unclear=".") == 1.2
    assert number_at("limit:", "0,125") == 0.125
    with pytest.raises(PearlOpsError, match="thousands or decimals"):
        number_at("limit:", "1,200 px", units=["px"])
