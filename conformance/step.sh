#!/usr/bin/env bash
# One step of run.sh, in the client's own folder of the cache.
# Usage: step.sh DIST CLIENT install|check
set -euo pipefail
here=$(dirname "$0")
client=$2
# shellcheck source=scripts/common.sh
. "$here/../scripts/common.sh"
eval "$("$1/bin/weir" env)"
unset MQSERVER MQCCDTURL MQCHLLIB MQSSLKEYR MQ_CONNECT_TYPE CARGO_TARGET_DIR
export PASSWORD=conformance-only

mqsc() { weir mqsc QM1 "$@" >"$WEIR_HOME/output" || { cat "$WEIR_HOME/output" && return 1; }; }

# Whether a command prints what an extended regular expression matches, and no failure but an empty queue.
# Samples tell of failure more reliably in words than by their exit codes.
prints() {
    local output
    output=$(timeout 60 "${@:2}" 2>&1) || [ $? -lt 100 ] || output="failed to end well: $output"
    grep -Eq "$1" <<<"$output" && ! grep -Eqi 'MQRC_|failed|panic' < <(grep -v MQRC_NO_MSG_AVAILABLE <<<"$output") && return
    echo "$output"
    return 1
}

# Runs a subscriber that prints this, and a publisher once the subscription is there.
# Usage: subscribes_to TOPIC PRINTED RUNNER
subscribes_to() {
    prints "$2" "$3" amqssub "$1" QM1 &
    wait_until weir mqsc QM1 "DISPLAY SUB(*) WHERE(TOPICSTR EQ '$1')" >/dev/null &&
        prints . "$3" amqspub "$1" QM1 && wait $!
}

# shellcheck source=/dev/null
. "$here/$client.sh"
mkdir -p "$cache/conformance/$client"
cd "$cache/conformance/$client"

if [ "$3" = install ]; then
    install_client
else
    [ "$(ip -oneline link | wc -l)" = 1 ] || { echo "a check needs a network of its own: use run.sh" && exit 1; }
    ip link set lo up
    temporary_home
    echo "$PASSWORD" >"$WEIR_HOME/password"
    weir create QM1 --dev --default --app-password-file "$WEIR_HOME/password" --admin-password-file "$WEIR_HOME/password" >/dev/null
    weir start QM1 >/dev/null
    check_client
    summarize "$client"
fi
