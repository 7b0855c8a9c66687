#!/usr/bin/env bash
# Builds the C, Python and Rust samples against an installation, and runs each beside the other languages'.
# Usage: samples.sh DIST
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

eval "$("$1/bin/weir" env)"
samples=$MQ_HOME/samples
python_environment samples "ibmmq==$IBMMQ_VERSION"
cargo build --quiet --locked --package weir-samples
temporary_home

# Every sample becomes a program named LANGUAGE-NAME.
programs=$WEIR_HOME/programs
PATH=$programs:$PATH
mkdir "$programs"
read -ra flags < <(pkg-config --cflags --libs weir)
for name in put_get request reply publish subscribe worker; do
    cc -Wall -Wextra -Werror -o "$programs/c-$name" "$samples/c/$name.c" "${flags[@]}"
    printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$cache/samples/bin/python" "$samples/python/$name.py" >"$programs/python-$name"
    chmod +x "$programs/python-$name"
    cp "${CARGO_TARGET_DIR:-target}/debug/$name" "$programs/rust-$name"
done

puts_and_gets() { [ "$("$1-put_get" QM1 Q 'some text')" = "got some text" ]; }

asks_and_answers() {
    "$2-reply" QM1 Q &
    [ "$("$1-request" QM1 Q hello)" = "reply HELLO" ] && wait $!
}

publishes_and_subscribes() {
    "$2-subscribe" QM1 'price/#' | {
        read -r && "$1-publish" QM1 price/tea 42 && [ "$(cat)" = "published 42" ]
    }
}

is_triggered() {
    weir mqsc QM1 "ALTER PROCESS(WORKER) APPLICID('$1-worker') ENVRDATA('>>\$WEIR_HOME/$1.out')" >/dev/null &&
        weir put QM1 WORK one two &&
        wait_until grep -qs 'handled two' "$WEIR_HOME/$1.out" &&
        [ "$(xargs <"$WEIR_HOME/$1.out")" = "handled one handled two" ] &&
        wait_until weir mqsc QM1 "DISPLAY QSTATUS(WORK) WHERE(IPPROCS EQ 0)" >/dev/null
}

weir create QM1 && weir start QM1
weir mqsc QM1 "DEFINE QLOCAL(Q)" "DEFINE PROCESS(WORKER)" \
    "DEFINE QLOCAL(WORK) TRIGGER PROCESS(WORKER) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)" >/dev/null
runmqtrm -m QM1 >/dev/null 2>&1 &
for pair in "c python" "python rust" "rust c"; do
    read -r one other <<<"$pair"
    verdict "$one puts and gets" puts_and_gets "$one"
    verdict "$one asks and $other answers" asks_and_answers "$one" "$other"
    verdict "$one publishes and $other subscribes" publishes_and_subscribes "$one" "$other"
    verdict "$one is triggered" is_triggered "$one"
done
summarize samples
