#!/usr/bin/env bash
# Started by a trigger on an event queue. It takes the events and prints them as JSON lines.
set -euo pipefail

read -r queue <<<"${1:8:48}"
read -r qmgr <<<"${1:684:48}"

weir events "$qmgr" "$queue" --remove --json
