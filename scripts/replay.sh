#!/usr/bin/env bash
# Replays a folder of other people's MQSC scripts, each on a new queue manager, and fails on any
# refusal that replay-exceptions.tsv does not explain.
# Usage: replay.sh DIST SCRIPTS
set -euo pipefail

# The scripts open listeners and name hosts, so they get a network with nothing in it but loopback.
if [ -z "${WEIR_REPLAY_ISOLATED:-}" ]; then
    WEIR_REPLAY_ISOLATED=1 exec unshare --map-root-user --net "$0" "$@"
fi
ip link set lo up

PATH=$(realpath "$1")/bin:$PATH
scripts=$2
exceptions=$(dirname "$0")/replay-exceptions.tsv
WEIR_HOME=$(mktemp -d)
export WEIR_HOME
trap 'for qmgr in QM SENDER; do endmqm -p $qmgr >/dev/null 2>&1 || true; done; rm -rf "$WEIR_HOME"' EXIT

passed=0
failed=0
verdict() {
    if "$@"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

# Prints the line and message id of each command that was refused.
refusals() {
    local code=0
    weir mqsc QM --file "$1" >"$WEIR_HOME/report" || code=$?
    [ "$code" != 20 ] || echo "0 did-not-run"
    sed -nE 's/^(AMQ8405I): Line ([0-9]+),.*/\2 \1/p; s/^([A-Z0-9]+): .* \(line ([0-9]+)\)$/\2 \1/p' "$WEIR_HOME/report"
}

is_accepted() {
    local name expected
    name=$(basename "$1")
    expected=$(awk -F'\t' -v name="$name" '$1 == name { print $2, $3 }' "$exceptions")
    awk -F'\t' -v name="$name" '$1 == name { print "  " $1 ", line " $2 ": " $4 }' "$exceptions"
    [ "$(refusals "$1")" = "$expected" ] && return
    echo "FAILED: $name"
    grep -E -A1 '^AMQ8405I|\(line [0-9]+\)$' "$WEIR_HOME/report"
    return 1
}

receives_from_our_sender() {
    crtmqm -z SENDER && strmqm -z SENDER
    weir mqsc SENDER "DEFINE QLOCAL(QM) USAGE(XMITQ)" \
        "DEFINE CHANNEL(SDR.TO.RCVR) CHLTYPE(SDR) CONNAME(localhost) XMITQ(QM)" "START CHANNEL(SDR.TO.RCVR)" >/dev/null
    weir put SENDER RCVR.TARGET.Q --at QM one two
    [ "$(weir get QM RCVR.TARGET.Q --count 2 --wait 30 | xargs)" = "one two" ]
}

echo "Commands that are refused, and why:"
for script in "$scripts"/*.mqsc; do
    crtmqm -z QM && strmqm -z QM
    verdict is_accepted "$script"
    if [[ $script == *sdr-rcvr-receiver-config.mqsc ]]; then verdict receives_from_our_sender; fi
    endmqm -z -i QM && dltmqm -z QM
done
echo "replay: $passed passed, $failed failed"
[ "$failed" = 0 ]
