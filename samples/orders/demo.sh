#!/usr/bin/env bash
# Orders go from one queue manager to another over TLS, across a SIGKILL, and trigger a program.
set -euo pipefail

cd "$(dirname "$0")"
PATH=$PWD/../../bin:$PATH
WEIR_HOME=$(mktemp -d)
export WEIR_HOME

clean_up() {
    for qmgr in SHOP DEPOT; do endmqm -i "$qmgr" >/dev/null 2>&1 || true; done
    wait
    rm -rf "$WEIR_HOME"
}
trap clean_up EXIT

step() { printf '\n== %s\n' "$*"; }

wait_until() {
    for _ in $(seq 600); do
        if "$@"; then return; fi
        sleep 0.05
    done
    echo "Gave up waiting until: $*" >&2
    exit 1
}

listens_on_some_port() {
    port=$((20000 + RANDOM % 10000))
    weir mqsc DEPOT "ALTER LISTENER(DEPOT) PORT($port)" "START LISTENER(DEPOT)" >/dev/null
}

has_handled() {
    [ "$(wc -l <"$WEIR_HOME/handled")" -ge "$1" ] &&
        weir mqsc DEPOT "DISPLAY QLOCAL(ORDERS) WHERE(TRIGGER EQ YES)" >/dev/null
}

kill_and_restart_shop() {
    kill -KILL "$(weir list SHOP | sed 's/.*pid //')"
    wait_until eval 'weir list SHOP | grep unexpectedly'
    weir start SHOP
}

step "Create two queue managers from shop.mqsc and depot.mqsc"
for qmgr in SHOP DEPOT; do
    weir create "$qmgr"
    weir start "$qmgr"
    weir mqsc "$qmgr" --file "${qmgr,,}.mqsc"
done
wait_until listens_on_some_port
weir mqsc SHOP "ALTER CHANNEL(SHOP.TO.DEPOT) CHLTYPE(SDR) CONNAME('127.0.0.1($port)')"
touch "$WEIR_HOME/handled"
runmqtrm -m DEPOT -q ORDERS.INITQ >"$WEIR_HOME/monitor.log" &

step "Put five orders on SHOP, through an alias of a remote queue"
seq -f 'order %g' 1 5 | weir put SHOP ORDERS
weir mqsc SHOP "DISPLAY QLOCAL(DEPOT) CURDEPTH"

step "Kill SHOP with SIGKILL before they have left, restart it, and start the channel"
kill_and_restart_shop
weir mqsc SHOP "START CHANNEL(SHOP.TO.DEPOT)"
wait_until has_handled 5
weir mqsc SHOP "DISPLAY CHSTATUS(SHOP.TO.DEPOT)"

step "Put five more and kill SHOP at once. The channel comes back by itself"
seq -f 'order %g' 6 10 | weir put SHOP ORDERS
kill_and_restart_shop
wait_until has_handled 10

step "What the trigger monitor on DEPOT did"
tr -s ' ' <"$WEIR_HOME/monitor.log" | grep -v '^_*$'
weir mqsc DEPOT "DISPLAY QLOCAL(ORDERS) CURDEPTH TRIGGER"

step "What the triggered program handled"
cat "$WEIR_HOME/handled"
seq -f 'order %g' 1 10 | diff - "$WEIR_HOME/handled"
echo "Each order was handled once, in order."
