"""Saving figures."""

from functools import partial

from matplotlib.figure import Figure

from cmbench.report.figures import in_both_formats


def padded(inches):
    (figure := Figure()).subplots().plot([0, 1])
    figure.get_layout_engine().set(w_pad=inches)
    return figure


def test_noise_in_the_last_bits_of_a_layout_changes_no_byte():
    plain, noisy, wider = (in_both_formats("figure", partial(padded, pad)) for pad in (0.1, 0.1 + 1e-12, 0.2))
    assert plain == noisy != wider
