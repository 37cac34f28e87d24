#!/bin/sh
# Written by `shellwrap init`. OpenCode's shell, also for its terminal and the user's commands.
# The plugin names the real shell, and sets SHELLWRAP_READER for the agent's commands only.

shellwrap_shell=${SHELLWRAP_OPENCODE_SHELL:-bash}
if [ -n "${SHELLWRAP_READER-}" ] && [ "$1" = -c ]; then
  case $shellwrap_shell in
  fish | */fish | nu | */nu) shellwrap_shell=bash ;; # OpenCode never gives these to the agent
  esac
  command -v shellwrap >/dev/null || PATH=$PATH:@FOLDER@/bin
  [ -r @FOLDER@/start.sh ] && . @FOLDER@/start.sh &&
    shellwrap_start _client shell opencode "$shellwrap_shell" "$@"
fi
exec "$shellwrap_shell" "$@"
