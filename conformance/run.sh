#!/usr/bin/env bash
# Runs other people's MQ clients, unmodified, against an installation. Each has a file here, with a
# function that installs it into a cache outside the project, and one that checks it.
# Usage: run.sh DIST [CLIENT...]
set -euo pipefail
here=$(realpath "$(dirname "$0")")
dist=$(realpath "$1")
clients=("${@:2}")
[ $# -gt 1 ] || clients=(ibmmq-python ibmmq-node mqi-crate pymqi mq-golang)

status=0
for client in "${clients[@]}"; do
    "$here/step.sh" "$dist" "$client" install
    # The clients dial fixed ports of localhost, so they get a network with nothing in it but loopback.
    unshare --map-root-user --net "$here/step.sh" "$dist" "$client" check || status=1
done
exit $status
