"""Frame rate and detail on a simulated server, whose event loop takes a fixed time over each frame."""

import pytest

from nnplayground.sessions.throttle import Detail, FrameThrottle, Thinning
from nnplayground.settings import Settings


def settled(viewers, frame_seconds, throttle=None):
    throttle = throttle or FrameThrottle(Settings(for_class=True))
    for _ in range(200):
        busy = viewers * frame_seconds / throttle.frame_seconds
        throttle.review(viewers, lag=0.1 * (busy > 1), busy=min(busy, 1))
    return throttle


@pytest.mark.parametrize(
    ("viewers", "frame_seconds", "least", "most"),
    [
        (1, 0.01, 60, 60),
        (10, 4e-4, 60, 60),
        (30, 4e-4, 30, 50),
        (30, 1e-3, 15, 20),
        (200, 4e-4, 10, 11),
        (200, 1e-3, 3, 6),
    ],
)
def test_the_frame_rate_leaves_time_for_controls(viewers, frame_seconds, least, most):
    assert least <= round(1 / settled(viewers, frame_seconds).frame_seconds, 6) <= most


def test_rate_and_detail_return_when_the_room_empties():
    throttle = settled(200, 1e-3)
    assert throttle.detail(running=True).resolution < throttle.detail(running=False).resolution < 64
    assert throttle.detail(running=False)[1:] == (1, 1, 1)
    settled(2, 1e-3, throttle)
    assert (throttle.frame_seconds, throttle.detail(running=True)) == (1 / 60, (160, 1, 1, 1))


def test_a_fast_server_spends_its_bytes_on_detail_before_more_than_thirty_frames():
    assert (
        settled(30, 1e-5).detail(running=True).resolution > settled(55, 1e-5).detail(running=True).resolution
    )
    assert 1 / settled(55, 1e-5).frame_seconds == pytest.approx(30)


@pytest.mark.parametrize(("seconds_apart", "networks", "figures"), [(1 / 60, 6, 2), (0.5, 12, 12)])
def test_only_frames_in_quick_succession_leave_parts_out(seconds_apart, networks, figures):
    thinning = Thinning()
    frames = [thinning.next(Detail(44, 2, 6, 6), n * seconds_apart, 1 / 60) for n in range(12)]
    assert (sum(each.network for each in frames), sum(each.figures for each in frames)) == (networks, figures)
