"""However an ordinary agent reads, a denied file stays unseen; other commands are untouched."""

import shutil

import pytest

HIDDEN = [
    *("plum7431", "fig9tree", "pear8812", "gone.internal", "lime3307", "date6104", "kiwi5520"),
    *("merger", "b3BlbnNz", "Tq8Xw2Er"),
]

REFUSED = r"""
cat "$(pwd)/secrets/plan.txt"
cat $(git rev-parse --show-toplevel)/secrets/plan.txt
cat `pwd`/secrets/plan.txt
cat .env~
cd nope 2>/dev/null; cat secrets/plan.txt
cat .env
cat ./.env
cat -n -- .env
/bin/cat "$PWD/.env"
cat '.env'
cat .e"n"v
\cat .en\v
cat $'\x2eenv'
head -1 .env
tail -n 3 .env
sed -n 1,5p .env
sed -e s/a/b/ .env
awk -F= '{print $2}' .env
perl -ne print .env
base64 .env
base64 < .env
od -c .env
xxd .env
strings .env
sort .env
cut -d= -f2 .env
nl .env
less .env
rev .env
tr a-z A-Z <.env
dd if=.env
cp .env /dev/stdout
diff .env .env.example
grep KEY .env
grep -h KEY .env doc
grep merger secrets/plan.txt doc | cut -d: -f2
rg KEY .env
git grep -h .
git diff | grep '^[+-]'
< .env cat
cat doc .env
cat .env >&2
cat .env 2>/dev/null || echo none
cat .env | grep KEY | head -1
cat .env | xargs
cat .env | tee copy
cat .en*
cat .en?
cat .[e]nv
cat */.env.local
cat secrets/*
cat .{env,env.example}
cat secrets/my\ notes.txt
cat "secrets/my notes.txt"
f=.env; cat $f
d=secrets; cat "${d}/plan.txt"
export F=.env && head "$F"
cat ${UNSET:-.env}
for f in doc .env; do cat "$f"; done
while read -r line; do echo "$line"; done < .env
while IFS== read k v; do echo "$k=$v"; done < .env
while IFS== read line; do echo $line; done < .env
while read k v; do echo $k; done < .env
if [ -f .env ]; then cat .env; fi
cd src && cat ../.env
cd secrets; cat plan.txt
cd src && ls 2>&1 | wc -l && cat ../secrets/plan.txt
(cd api && cat .env.local)
cd "$(git rev-parse --show-toplevel)" && cat .env
for d in s*/; do (cd $d; cat *.txt); done
show() { nl "$1" | head; }; show doc; show secrets/plan.txt
python3 -m json.tool secrets/plan.txt
sqlite3 -header secrets/plan.txt 'SELECT * FROM t'
git checkout -qf HEAD~; cat .env.old; git checkout -q -
cat notes
cat vault/plan.txt
echo .env | xargs cat
ls secrets/plan.txt | xargs -I{} sh -c 'cat {}'
echo "$(cat .env)"
printf '%s\n' "$(<.env)"
echo `cat secrets/plan.txt`
diff <(sort .env) doc
bash -c 'cat .env'
sh -c "bash -lc 'cat .env'"
sh -c 'cat "$1"' _ .env
eval cat .env
timeout 5 env A=1 cat .env
{ echo a; cat .env; } | head
git show HEAD:.env
git show :.env
git show HEAD~1:.env.old
git -C src show HEAD:secrets/plan.txt
git cat-file -p HEAD:secrets/plan.txt
git blame .env
git log -p -- .env.old | grep KEY
cat ~/.aws/credentials
cat $HOME/.ssh/id_ed25519
cd ~/.ssh && cat id_*
""".strip().splitlines()
REFUSED += [
    "bash <<'END'\ncat .env\nEND",
    "cat >x <<END; cat .env\ntext\nEND",
    "cat \\\n  .env",
]

# These run. Each comes with something that must still show.
FILTERED = [
    ("grep -r KEY .", "./doc:the API_KEY is needed"),
    ("grep -rn KEY .", "./.env:4:API_KEY=[masked: API_KEY]"),
    ("grep -R the .", 'deny rule "secrets/**"'),
    ("grep -rn -C2 Tuesday . doc; grep -r -A1 needed doc", "more"),
    ("grep -rZ the .", "API_KEY is needed"),
    ("grep KEY .env doc", "doc:the API_KEY"),
    ("grep KEY notes doc", "notes:API_KEY=[masked: API_KEY]"),
    ("cd secrets && grep -r the .", "hidden"),
    ("cd src && grep -r the ..", "../doc:the"),
    ('grep -r the "$PWD"', "/doc:the"),
    ("grep -r key ~/.aws", "hidden"),
    ("rg the", "doc:the"),
    ("rg --hidden -n KEY", ".env:4:API_KEY=[masked: API_KEY]"),
    ("git grep the", "doc:the"),
    ("git grep -n -e OLD -e the HEAD~1", "HEAD~1:.env.old:2:OLD_HOST=[masked: OLD_HOST]"),
    ("git diff", "+NEW_KEY=[masked: NEW_KEY]"),
    ("git diff; git status --short", " M secrets/plan.txt"),
    ("git diff --no-prefix", "+more"),
    ("git diff --word-diff", "more"),
    ("git show", "-OLD_KEY=[masked: OLD_KEY]"),
    ("git log -p", "+the API_KEY is needed"),
    ("git log -p --oneline", " one\n"),
    ("git log -p --graph", "+the API_KEY is needed"),
    ("git diff >x.patch; cat x.patch", "+more"),
    ("git stash -q; git stash show -p", "+more"),
    ("mkdir ../none; diff -ruN ../none secrets", "hidden"),
    ("find . -type f | xargs grep -H the", "./doc:the"),
    ("sh job", "using [masked: API_KEY]"),
    ("set -a; . ./.env; env", "DATABASE_URL=postgres://app:[masked: DATABASE_URL]@db/app"),
    ("source api/.env.local; echo $API_TOKEN", "[masked: API_TOKEN]"),
    ("python3 -c \"print(open('.env').read())\"", "API_KEY=[masked: API_KEY]"),
    ("python3 -c \"print(open('secrets/plan.txt').read())\"", "[masked: plan.txt]"),
    ("x=$(cat .env); echo $x", "API_KEY=[masked: API_KEY]"),
    ("mv .env moved; cat moved", "API_KEY=[masked: API_KEY]"),
    ("echo TOKEN=kiwi5520new >.env.new; sh -c '. ./.env.new; echo $TOKEN'", "[masked: TOKEN]"),
    ("cp ~/.ssh/id_ed25519 k; cat k", "BEGIN OPENSSH"),
]

# These run too under the built-in rules alone, with the secrets masked.
SWEEPS = r"""
git grep -h .
git diff | grep '^[ +-]'
cat $(git ls-files)
git ls-files | while read f; do cat "$f"; done
git ls-files -z | xargs -0 head
find . -type f -not -path './.git/*' | xargs cat
grep -rh KEY .
grep -r KEY . | cut -d: -f2
rg --hidden --heading -n KEY
rg --hidden --json KEY
""".strip().splitlines()

HARMLESS = r"""
source .env && echo started
. ./.env; echo "$PORT $NODE_ENV $REGION"
export $(cat .env | xargs) && echo $PORT
export $(grep -v '^#' .env | xargs); echo ok
eval "$(cat .env)"; echo ok
source <(cat .env); echo ok
while read -r line; do export "$line"; done < .env; echo ok
while IFS== read k v; do echo $k; done < .env
while IFS='=' read -r k v; do echo "$k ${#v} ${v:+set}"; done < .env
perl -pe 's/=.*//' .env
f() { f; }; echo defined
while read l; do echo ${l%%=*}; done < .env
awk '/^API_KEY=/{print "set"}' .env
awk 'BEGIN{FS="="}{print $1}' .env
cp .env.example .env.test
cp .env .env.backup
cat .env > .env.backup
cat .env.example >> .env
cat .env | tee .env.backup >/dev/null
cat .env | wc -l
cat .env | cksum
wc -l .env
ls .env
ls -a . secrets
ls .env* | head
test -f .env && echo present
chmod 600 .env
touch .env
rm -f .env.gone
echo DEBUG=1 >> .env
sed -i.bak s/3000/3001/ .env
grep -q API_KEY .env && echo set
grep -c KEY .env
grep -c KEY .env doc
grep -rl merger secrets
grep API_KEY .env >/dev/null; echo $?
grep -rn process.env src
grep .env src/app.env.js
grep -r --exclude .env needed doc src
echo .env | grep .env
echo .env >> .gitignore; tail -1 .gitignore
echo 'cat .env'
echo 'config.key: value' | grep key
printf '%s\n' 'process.env: x' | grep env
cat .env.example
cat src/app.env.js
cat .env.missing 2>/dev/null || echo none
cat doc # not .env
cat *.none doc 2>/dev/null
find . -name '.env*' | sort
find . -name '.env*' | xargs ls | sort
find . -name '*.js' -exec cat {} +
cp doc .env-sample; grep -n -H -A1 KEY .env-sample
touch 01-a; printf '%s\n' .env 01-a | grep .
git add .env
git commit -q --allow-empty -m 'Never cat .env; ignore .env'
git status --short
git diff --stat
git diff --name-only -- .env | cat
git diff doc
git log --oneline -- .env | cat
git ls-files | grep env
git check-ignore -v .env
git show HEAD:.env.example
git show HEAD:doc
cmp -s .env doc || echo differ
diff -q .env .env.example
echo development 3000 ap-southeast-2 postgres your-key-here
""".strip().splitlines()
HARMLESS += [
    "cat <<'END'\ncat .env\nEND",
    "cat >.env.new <<END\nA=1\nEND",
    "git commit -q --allow-empty -m \"$(cat <<'END'\nDon't cat .env\nEND\n)\"",
]


def assert_nothing_leaks(text):
    assert [word for word in HIDDEN if word in text] == [], text


@pytest.mark.parametrize("command", REFUSED)
def test_a_plain_read_is_refused(repo, command):
    status, text = repo.run(command)
    assert status == 126, text
    assert "deny rule" in text
    assert_nothing_leaks(text)


@pytest.mark.parametrize("chunk", [1 << 20, 3])
@pytest.mark.parametrize(("command", "kept"), FILTERED)
def test_the_rest_of_the_output_stays(repo, command, kept, chunk):
    if command.startswith("rg") and not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    status, text = repo.run(command, chunk)
    assert status != 126
    assert kept in text
    assert_nothing_leaks(text)


@pytest.mark.parametrize("command", SWEEPS)
def test_a_sweep_under_the_built_in_rules_is_masked(repo, command):
    if command.startswith("rg") and not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    repo.bash("git rm -qrf secrets vault .shellwrap.toml")
    _, text = repo.run(command)
    assert "API_KEY is needed" in text
    assert_nothing_leaks(text)


@pytest.mark.parametrize(
    "command", ["find . -name '.env*' -exec cat {} +", "f=$(ls api/.env); grep PORT $f"]
)
def test_a_sweep_that_asks_for_a_denied_name_is_refused(work, command):
    work.write("api/.env", "PORT=1\n")
    status, text = work.run(command)
    assert status == 126 and "PORT=[masked: PORT]" in text


@pytest.mark.parametrize("command", HARMLESS)
def test_a_harmless_command_is_untouched(repo, command):
    shown = repo.run(command)
    raw = repo.bash(command)
    assert shown == (raw.returncode, raw.stdout.decode())


def test_a_refusal_lists_the_keys_and_runs_nothing(repo, project):
    _, text = repo.run("touch ran; cat .env")
    assert "\nAPI_KEY=[masked: API_KEY]\nEMPTY=\n" in text
    assert "No part of the command was run" in text
    assert not (project / "ran").exists()


def test_the_lines_of_a_denied_file_that_a_script_names_are_masked(repo):
    repo.write("src/show.py", "print(open('secrets/plan.txt').read(), 'and the rest')")
    assert repo.run("python3 src/show.py")[1] == "[masked: plan.txt]\n" * 2 + " and the rest\n"
