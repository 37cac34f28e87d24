import pytest

from shellwrap.policy.anchors import GROUP, MAX_GROUPED, Anchors


@pytest.mark.parametrize("count", [1, GROUP, GROUP + 1, MAX_GROUPED, MAX_GROUPED + 1])
def test_each_anchor_is_found_alone_in_a_long_text(count):
    texts = [b"<%d>" % n for n in range(count)]
    anchors, filler = Anchors({it: it for it in texts}), b"plain words " * 100
    assert anchors.search(filler) == []
    for text in texts:
        assert anchors.search(filler + text + filler) == [(len(filler), text)]


def test_anchors_that_overlap_are_all_found():
    anchors = Anchors({b"sk-": b"sk-", b"sk-ant-": b"sk-ant-", b"ant-lion": b"ant-"})
    assert sorted(anchors.search(b"sk-ant-lion")) == [(0, b"sk-"), (0, b"sk-ant-"), (3, b"ant-")]
