import pytest

from pearl_ops.report.wording import describe_interval


@pytest.mark.parametrize(("interval", "text"), [((0.312, 0.448), "31%–45%"), ((0.1575, 0.1621), "15.8%–16.2%")])
def test_a_narrow_interval_keeps_its_width(interval, text):
    assert describe_interval(interval) == f"95% interval {text}"
