# shellcheck shell=bash
# What the scripts that check an installation share.

cache=${WEIR_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/weir-build}
export IBMMQ_VERSION=2.1.2
passed=0
failed=0
skipped=0

# Makes $cache/NAME a virtual environment with these packages.
python_environment() {
    [ -x "$cache/$1/bin/pip" ] || python3 -m venv "$cache/$1"
    "$cache/$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# It goes when the script ends, and so do its queue managers.
temporary_home() {
    WEIR_HOME=$(mktemp -d)
    export WEIR_HOME
    trap remove_home EXIT
}

remove_home() {
    for qmgr in $(weir list | cut -d' ' -f1); do endmqm -p "$qmgr" >/dev/null 2>&1 || true; done
    rm -rf "$WEIR_HOME"
}

wait_until() {
    for _ in $(seq 600); do
        if "$@"; then return; fi
        sleep 0.05
    done
    return 1
}

# Usage: verdict NAME COMMAND...
verdict() {
    if "${@:2}"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $1"
    fi
}

skip() {
    skipped=$((skipped + 1))
    echo "skipped: $1, because $2"
}

summarize() {
    echo "$1: $passed passed, $failed failed, $skipped skipped"
    [ "$failed" = 0 ] && [ "$passed" != 0 ]
}
