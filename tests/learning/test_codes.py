import math

import pytest

from unwritten.learning.codes import log_binomial, prequential, real, universal


@pytest.mark.parametrize(("n", "bits"), [(1, 1.5186), (2, 2.5186), (3, 3.7680), (16, 8.5186)])
def test_the_universal_code_sums_iterated_logarithms(n, bits):
    assert universal(n) == pytest.approx(bits, abs=1e-4)


def test_the_universal_code_meets_krafts_inequality():
    assert 0.8 < sum(2 ** -universal(n) for n in range(1, 70_000)) < 1


def test_log_binomial_agrees_with_exact_counts():
    for n in range(40):
        for k in range(n + 1):
            assert log_binomial(n, k) == pytest.approx(math.log2(math.comb(n, k)), abs=1e-9)


def test_what_has_no_code_word_is_refused():
    with pytest.raises(ValueError, match="starts at 1"):
        universal(0)
    with pytest.raises(ValueError, match="4 of 3"):
        log_binomial(3, 4)


def test_round_numbers_are_cheaper_and_signs_cost_the_same():
    assert real(0) < real(2) < real(2.5) < real(2.53)
    assert real(-2.5) == real(2.5) == 1 + universal(2) + universal(26)


def test_digits_beyond_the_precision_are_not_sent():
    assert real(math.pi, precision=3) == real(3.15)


def test_the_prequential_code_is_the_cost_of_sending_symbols_in_turn():
    seen, bits = [0, 0, 0], 0.0
    for symbol in [0, 0, 1, 0, 1, 0, 0]:
        bits -= math.log2((seen[symbol] + 0.5) / (sum(seen) + 1.5))
        seen[symbol] += 1
    assert prequential(seen) == pytest.approx(bits)
