# Written by `shellwrap init`. Every non-interactive bash reads this through BASH_ENV, and
# Codex's zsh through .zshenv. It acts only in the shell that a client starts for a command.

shellwrap_client=''
shellwrap_script=${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING-}}
if [[ -n ${GEMINI_CLI_IN_SHELL-} && $shellwrap_script == "shopt -u "* ]]; then
  case $PWD/ in
  @GEMINI_FOLDERS@) shellwrap_client=gemini shellwrap_call=${shellwrap_script%%$'\n'*} ;;
  esac
elif [[ -n ${SHELLWRAP_CODEX-} && -n ${CODEX_TOOL_CALL_ID-} && -n $shellwrap_script ]]; then
  shellwrap_client=codex shellwrap_call=$CODEX_TOOL_CALL_ID
fi

if [[ -n $shellwrap_client ]]; then
  if [[ ${SHELLWRAP_ROUTED-} != "$shellwrap_call" && -r @FOLDER@/start.sh ]]; then
    export SHELLWRAP_ROUTED=$shellwrap_call
    shellwrap_flags=-c
    if [[ -n ${ZSH_VERSION-} ]]; then
      shellwrap_shell=${ZSH_ARGZERO:-zsh}
      [[ ! -o login ]] || shellwrap_flags=-lc
    else
      shellwrap_shell=$BASH
      ! shopt -q login_shell || shellwrap_flags=-lc
    fi
    . @FOLDER@/start.sh &&
      shellwrap_start _client shell $shellwrap_client "$shellwrap_shell" $shellwrap_flags "$shellwrap_script"
    unset shellwrap_flags shellwrap_shell shellwrap_file
  fi
  command -v shellwrap >/dev/null || PATH=$PATH:@FOLDER@/bin
fi

# The BASH_ENV that this file replaced. Bash expands that value, hence the eval.
shellwrap_script=${SHELLWRAP_KEPT_BASH_ENV:-${SHELLWRAP_BASH_ENV-}}
[[ -n $shellwrap_script || -z ${SHELLWRAP_CODEX-} ]] || shellwrap_script=@INHERITED_BASH_ENV@
if [[ -n ${BASH_VERSION-} && -n $shellwrap_script && $shellwrap_script != */shellwrap/env.sh ]]; then
  eval "shellwrap_script=\"$shellwrap_script\""
  [[ ! -r $shellwrap_script ]] || . "$shellwrap_script"
fi
unset shellwrap_client shellwrap_script shellwrap_call
