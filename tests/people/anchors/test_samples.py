from commute.people.anchors.rules import RULES
from commute.people.anchors.samples import take_samples


def test_samples_are_apart_and_stand_for_the_time_around_them(diary):
    lives = [
        [(minute / 60, 120, 30) for minute in minutes] for minutes in ([0, 5, 19, 40, 300], [1])
    ]
    samples = take_samples(diary.tracks(lives), RULES)
    assert samples.starts.tolist() == [0, 3, 4]
    assert (samples.seconds % 86400 // 60).tolist() == [0, 40, 300, 1]
    assert (samples.weight_s / 60).tolist() == [65, 65, 90, 90]
