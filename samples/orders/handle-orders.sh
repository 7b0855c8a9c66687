#!/usr/bin/env bash
# A triggered program. Its one argument is the MQTMC2, whose fields are at fixed places.
set -euo pipefail

read -r queue <<<"${1:8:48}"
read -r qmgr <<<"${1:684:48}"

weir get "$qmgr" "$queue" >>"$WEIR_HOME/handled"

# A depth trigger switches itself off when it fires.
weir mqsc "$qmgr" "ALTER QLOCAL('$queue') TRIGGER"
