"""Keep a command from waiting in an editor. Git runs this file by itself, as its editor."""

import os
import sys

REFUSAL = os.path.join(os.path.dirname(os.path.abspath(__file__)), "no-editor")
# Any other editor, such as `true` or a script, may well do its work without a person.
INTERACTIVE = {
    *("vi", "vim", "nvim", "gvim", "mvim", "view", "vis", "kak", "hx", "helix", "lvim", "neovide"),
    *("nano", "pico", "micro", "joe", "jed", "mg", "ne", "mcedit", "emacs", "emacsclient"),
    *("code", "code-insiders", "codium", "cursor", "windsurf", "zed", "subl", "atom", "mate"),
    *("bbedit", "gedit", "kate", "idea", "pycharm", "open", "editor", "sensible-editor", "edit"),
}


def needs_person(editor: str) -> bool:
    words = [word.strip("'\"") for word in editor.split()]
    program = os.path.basename(words[0]).removesuffix(".exe") if words else "vi"
    return program in INTERACTIVE or "--wait" in words


def quoted(word: str) -> str:
    """Only where a shell needs it, since some programs take an editor's name as it stands."""
    is_plain = word.translate(dict.fromkeys(b"/._-@+")).isalnum()
    return word if is_plain else "'" + word.replace("'", "'\\''") + "'"


def overrides(variables: dict[str, str]) -> dict[str, str]:
    """VISUAL and a tool's own variable stay unset, or they would outrank a command's EDITOR."""
    named = [name for name in variables if name == "VISUAL" or name.endswith("_EDITOR")]
    editors = {name: variables[name] for name in named if variables[name]}
    editors["EDITOR"] = variables.get("EDITOR", "")
    found = {name: quoted(REFUSAL) for name, editor in editors.items() if needs_person(editor)}
    if "GIT_EDITOR" not in editors:  # core.editor outranks EDITOR, and only git can look it up
        found["GIT_EDITOR"] = f"{quoted(sys.executable)} -I -S {quoted(os.path.abspath(__file__))}"
    return found


def main() -> None:
    import subprocess  # noqa: PLC0415 - slow to load

    variables = {name: value for name, value in os.environ.items() if name != "GIT_EDITOR"}
    asked = subprocess.run(["git", "var", "GIT_EDITOR"], env=variables, capture_output=True)
    editor = os.fsdecode(asked.stdout).strip()
    editor = quoted(REFUSAL) if needs_person(editor) else editor
    sys.exit(subprocess.call(["/bin/sh", "-c", f'{editor} "$@"', editor, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
