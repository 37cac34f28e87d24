#!/bin/sh
# Written by `shellwrap init`. Usage: hook CLIENT EVENT, with the client's JSON on standard input.
# The events around each shell command leave empty files as notes, without starting Python.

sessions=@FOLDER@/sessions
umask 077

# Set $value to the first or the last string with this key. Quotes within strings are escaped,
# so a command's text never matches.
first() {
  value=''
  case $input in *"\"$1\":\""*) value=${input#*"\"$1\":\""} value=${value%%\"*} ;; esac
}
last() {
  value=''
  case $input in *"\"$1\":\""*) value=${input##*"\"$1\":\""} value=${value%%\"*} ;; esac
}
read_session() {
  first session_id
  case $value in "" | *[!0-9A-Za-z_-]*) exit 0 ;; esac
  notes=$sessions/$value
}

case $1.$2 in
claude.call) # who is about to run a command, and for which prompt
  IFS= read -r input
  read_session
  first agent_id && agent=${value:-main}
  first prompt_id && prompt=$value
  case $input in *'"run_in_background":true'* | *'"tool_name":"Monitor"'*) prompt='' ;; esac
  last tool_use_id
  true 2>/dev/null >"$notes/call.$agent.$prompt.$value"
  exit 0
  ;;
claude.done)
  input=$(cat)
  read_session
  last backgroundOutputPath && output=$value
  last tool_use_id
  [ -z "$output" ] || ln -s "$output" "$notes/background.$value"
  case $input in
  *'"run_in_background":true'*) ;;
  *'"backgroundTaskId":"'* | *'"is_interrupt":true'*) printf . >>"$notes/resets" ;; # never seen
  esac
  rm -f "$notes"/call.*."$value"
  exit 0
  ;;
claude.stop) # a refused call leaves its note behind
  input=$(cat)
  read_session
  first agent_id
  rm -f "$notes/call.${value:-main}".*
  exit 0
  ;;
claude.start | codex.start) # also after a compaction or a resume
  input=$(cat)
  read_session
  mkdir -p "$notes" && printf . >>"$notes/resets"
  first source
  [ "$value" != compact ] || set -- "$1" compacted
  ;;
gemini.start) # its commands carry no session id, but have the same parent
  mkdir -p "$sessions" && printf %s "${GEMINI_SESSION_ID-}" >"$sessions/gemini.$PPID"
  ;;
esac 2>/dev/null

[ -r @FOLDER@/start.sh ] && . @FOLDER@/start.sh && shellwrap_start _client hook "$1" "$2"
exit 0
