#!/bin/sh
# Written by `shellwrap init`. Serves `shellwrap recall` to an agent whose PATH lacks shellwrap.
. @FOLDER@/start.sh && shellwrap_start "$@"
echo "shellwrap is no longer installed" >&2
exit 127
