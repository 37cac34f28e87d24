import pytest

from shellwrap.shell.intent import steps


@pytest.mark.parametrize(
    ("command", "kind", "limited", "most"),
    [
        ("cat a.py", "READ", False, None),
        ("cd src && nl -ba a.py | sed -n '10,29p'", "READ", True, 20),
        ("head -n 5 a.py", "READ", True, 5),
        ("awk 'NR>=3 && NR<=9' a.py", "READ", True, None),
        ("git -C web show HEAD:a.py", "READ", False, None),
        ("tail -f app.log", "OTHER", False, None),
        ("rg -n tariff | head -50", "SEARCH", True, 50),
        ("find . -name '*.py' | xargs grep -n tariff", "SEARCH", False, None),
        ("rg --files", "LIST", False, None),
        ("git diff --stat", "DIFF", False, None),
        ("git log -5", "FILTERED", True, None),
        ("cat app.log | grep ERROR", "FILTERED", False, None),
        ("python3 -c 'print(1)'", "FILTERED", False, None),
        ("npm run test:unit 2>&1 | tail -80", "WORK", True, 80),
        ("make > build.log; ./deploy", "OTHER", False, None),
        ("gh pr view 7 --comments", "CHOSEN", False, None),
        ("curl -s x | jq .", "OTHER", False, None),
        ("curl -X POST x", "WRITE", False, None),
    ],
)
def test_what_a_command_asks_for(command, kind, limited, most):
    (step,) = steps(command)
    assert (step.kind.name, step.limited, step.most) == (kind, limited, most)
