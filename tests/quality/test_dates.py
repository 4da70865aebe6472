import pytest

from commute import InputError
from commute.quality.dates import check_no_long_break, span_of


def test_strays_at_both_ends_are_left_out():
    span, doubts = span_of({0: 2, 17_000: 500, 17_010: 500, 40_000: 1})
    assert (span, len(doubts)) == (range(17_000, 17_011), 1)


def test_two_seasons_are_both_kept():
    assert span_of({17_000: 900, 17_200: 100}) == (range(17_000, 17_201), [])


def test_a_break_of_over_six_months_is_refused():
    check_no_long_break([0, 1, 184, 185, 360])
    with pytest.raises(InputError, match=r"1970-01-01 – 1970-01-02, .*from: 1970-07-05, to: "):
        check_no_long_break([0, 1, 185, 186])


def test_too_long_a_span_is_refused():
    with pytest.raises(InputError, match=r"limit is 3,660.*period\.from"):
        span_of({10_000: 500, 17_000: 500})
