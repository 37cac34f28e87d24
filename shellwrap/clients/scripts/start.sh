# Written by `shellwrap init`. Becomes shellwrap, or returns if it is gone or broken.

shellwrap_installed() {
  for shellwrap_file in @NEEDED@; do
    [ -s "$shellwrap_file" ] || return
  done
  [ -x @PYTHON@ ] || return
  # An interpreter that changed since init gets a trial run: after exec there is no way back.
  if [ @PYTHON@ -nt @FOLDER@/boot.py ]; then
    [ "$(@PYTHON@ -I -S @FOLDER@/boot.py _client ready 2>/dev/null </dev/null)" = ready ] || return
    touch -c @FOLDER@/boot.py 2>/dev/null || true
  fi
}

shellwrap_start() {
  if shellwrap_installed; then
    exec @PYTHON@ -I -S @FOLDER@/boot.py "$@"
  fi
  # A reinstall may have moved it.
  shellwrap_file=$(command -v shellwrap) || return
  if [ "$shellwrap_file" != @FOLDER@/bin/shellwrap ] &&
    [ "$(shellwrap _client ready 2>/dev/null </dev/null)" = ready ]; then
    exec shellwrap "$@"
  fi
}
