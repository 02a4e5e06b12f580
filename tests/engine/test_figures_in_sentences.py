import pytest

from nnengine.errors import figure


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (4.63e-6, 2, "4.6e−6"),
        (1e-10, 6, "1e−10"),
        (253, 2, "250"),
        (99.7, 2, "100"),
        (-0.012345, 3, "−0.0123"),
        (2.5e7, 2, "2.5e+7"),
        (0, 3, "0"),
    ],
)
def test_a_figure_has_no_padded_exponent_and_none_at_an_everyday_size(value, digits, text):
    assert figure(value, digits) == text
