#!/bin/sh
# Written by `shellwrap init`. Claude Code passes each command that it runs as one argument.
# Without shellwrap this runs the command as Claude Code would.

shellwrap_prefix=${SHELLWRAP_KEPT_PREFIX:-${SHELLWRAP_INHERITED_PREFIX-}}
case $1 in
"test ! -x ~/.local/share/shellwrap/"*) # our own hooks need no second shell
  eval "$1"
  exit
  ;;
*" && eval "*" && pwd -P >| "*)
  shellwrap_tool=1
  case ${SHELL-} in
  *bash* | *zsh*) shellwrap_shell=$SHELL ;;
  *) shellwrap_shell=bash ;;
  esac
  ;;
*) shellwrap_tool='' shellwrap_shell=/bin/sh ;;
esac

case $shellwrap_prefix in
"") set -- "$shellwrap_shell" -c "$1" ;;
*" -"*) set -- "${shellwrap_prefix% -*}" -${shellwrap_prefix##* -} "$1" ;;
*) set -- "$shellwrap_prefix" "$1" ;;
esac

if [ "$shellwrap_tool" ] && [ -r @FOLDER@/start.sh ] && . @FOLDER@/start.sh; then
  shellwrap_start _client shell claude "$@"
fi
exec "$@"
