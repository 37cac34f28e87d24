import base64
import json
import os
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellwrap.tokens import estimate

RANDOM = random.Random(1)
LIBRARY = Path(os.__file__).parent
TEXTS = {
    "source": (LIBRARY / "shutil.py").read_text()[:30_000],
    "numbers": "".join(f"{n}\n" for n in range(3000)),
    "hashes": "".join(f"{RANDOM.randbytes(20).hex()}\n" for _ in range(100)),
    "base64": base64.encodebytes(RANDOM.randbytes(3000)).decode(),
    "json": json.dumps(
        [{"id": n, "name": f"user {n}", "active": True} for n in range(99)], indent=2
    ),
    "log": "".join(f"2026-03-01T10:00:{n:02}Z INFO GET /api/items 200\n" for n in range(60)),
    "russian": "Не удалось открыть файл настроек, проверьте права доступа\n" * 9,
    "chinese": "无法打开配置文件，请检查访问权限\n" * 9,
}


@pytest.mark.parametrize("name", TEXTS)
def test_it_is_near_the_real_count(name):
    tokenizer = pytest.importorskip("bpe_openai").get_encoding("o200k_base")
    real = len(tokenizer.encode_ordinary(TEXTS[name]))
    assert estimate(TEXTS[name].encode()) == pytest.approx(real, rel=0.25)


@given(st.binary(), st.binary())
def test_more_text_never_counts_less(start, rest):
    assert bool(start) <= estimate(start) <= estimate(start + rest) <= 2 * len(start + rest)


def test_lines_add_up_to_the_whole():
    data = TEXTS["source"].encode()
    lines = data.splitlines(keepends=True)
    assert sum(map(estimate, lines)) == pytest.approx(estimate(data), rel=0.05)


def test_a_sample_stands_for_all_of_a_large_text():
    first, second = TEXTS["source"].encode(), TEXTS["numbers"].encode()
    expected = 100 * (estimate(first) + estimate(second))
    assert estimate(first * 100 + second * 100) == pytest.approx(expected, rel=0.03)
