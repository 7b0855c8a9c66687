#!/usr/bin/env bash
# Replays a folder of other people's MQSC scripts, each on a new queue manager, and fails on any
# refusal that replay-exceptions.tsv does not explain.
# Usage: replay.sh DIST SCRIPTS DEFAULTS, where DEFAULTS is a table of IBM MQ's default values
set -euo pipefail

# The scripts open listeners and name hosts, so they get a network with nothing in it but loopback.
if [ -z "${WEIR_REPLAY_ISOLATED:-}" ]; then
    WEIR_REPLAY_ISOLATED=1 exec unshare --map-root-user --net "$0" "$@"
fi
ip link set lo up

PATH=$(realpath "$1")/bin:$PATH
scripts=$2
defaults=$3
exceptions=$(dirname "$0")/replay-exceptions.tsv
WEIR_HOME=$(mktemp -d)
export WEIR_HOME
trap 'for qmgr in QM SENDER; do endmqm -p $qmgr >/dev/null 2>&1 || true; done; rm -rf "$WEIR_HOME"' EXIT

passed=0
failed=0
verdict() {
    if "$@"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

# Prints each message id that refused a command, and how often.
refusals() {
    local code=0
    weir mqsc QM --file "$1" >"$WEIR_HOME/report" || code=$?
    [ "$code" != 20 ] || echo "did not run"
    { grep -E '^AMQ8405I|\(line [0-9]+\)$' "$WEIR_HOME/report" || true; } | cut -d: -f1 | sort | uniq -c | awk '{ print $2, $1 }'
}

is_accepted() {
    local name expected
    name=$(basename "$1")
    expected=$(awk -F'\t' -v name="$name" '$1 == name { print $2, $3 }' "$exceptions")
    awk -F'\t' -v name="$name" '$1 == name { print "  " $1 ": " $3 " of " $2 ", because " $4 }' "$exceptions"
    [ "$(refusals "$1")" = "$expected" ] && return
    echo "FAILED: $name"
    grep -E -A1 '^AMQ8405I|\(line [0-9]+\)$' "$WEIR_HOME/report"
    return 1
}

receives_from_our_sender() {
    weir mqsc SENDER "DEFINE QLOCAL(QM) USAGE(XMITQ)" \
        "DEFINE CHANNEL(SDR.TO.RCVR) CHLTYPE(SDR) CONNAME(localhost) XMITQ(QM)" "START CHANNEL(SDR.TO.RCVR)" >/dev/null
    weir put SENDER RCVR.TARGET.Q --at QM one two
    [ "$(weir get QM RCVR.TARGET.Q --count 2 --wait 30 | xargs)" = "one two" ]
}

# Every template, with every settable attribute at IBM MQ's default, as `dmpmqcfg -a` gives them.
full_dump() {
    awk -F'\t' -v qmgr="$1" 'NR > 1 && $5 ~ /^settable/ {
        if ($1 != type) {
            type = noun = $1
            sub(/\(.*/, "", noun)
            printf (noun == "QMGR" ? "\nALTER QMGR FORCE" : "\nDEFINE %s(%s) REPLACE"), noun, $4
        }
        sub(/<qmgr name in lower case>/, tolower(qmgr), $3)
        sub(/<qmgr name>/, qmgr, $3)
        if ($2 ~ /^(SHARE|TRIGGER|HARDENBO)$/) printf " +\n   %s", $3
        else printf " +\n   %s(%s)", $2, $3
    }' "$defaults"
}

works_after_a_full_dump() {
    for qmgr in QM SENDER; do
        full_dump "$qmgr" | weir mqsc "$qmgr" >"$WEIR_HOME/report" || { cat "$WEIR_HOME/report" && return 1; }
    done
    weir mqsc QM "DEFINE LISTENER(L) TRPTYPE(TCP)" "START LISTENER(L)" "DEFINE QLOCAL(RCVR.TARGET.Q)" \
        "DEFINE CHANNEL(SDR.TO.RCVR) CHLTYPE(RCVR)" >/dev/null && receives_from_our_sender
}

create() { for qmgr in "$@"; do crtmqm -z "$qmgr" && strmqm -z "$qmgr"; done; }
delete() { for qmgr in "$@"; do endmqm -z -i "$qmgr" && dltmqm -z "$qmgr"; done; }

echo "Commands that are refused, as IBM MQ would refuse them:"
for script in "$scripts"/*.mqsc; do
    create QM
    verdict is_accepted "$script"
    if [[ $script == *sdr-rcvr-receiver-config.mqsc ]]; then
        create SENDER
        verdict receives_from_our_sender
        delete SENDER
    fi
    delete QM
done
create QM SENDER
verdict works_after_a_full_dump
delete QM SENDER
echo "replay: $passed passed, $failed failed"
[ "$failed" = 0 ]
