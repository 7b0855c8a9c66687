# shellcheck shell=bash
# The tests of the mqi crate that use a real library and queue manager in place of its mock.

live_tests() {
    (cd vendor/mqi && cargo test --locked --target-dir ../../target --config profile.dev.debug=false \
        --features link,dlopen2,mqai,exits,mqc_latest --test object --test cb --test put_get_bag --test dlopen2 "$@")
}

install_client() {
    if [ ! -d vendor/mqi ]; then
        mkdir -p fetch
        printf '%s\n' '[package]' 'name = "fetch"' 'edition = "2024"' '[lib]' 'path = "none.rs"' '[workspace]' \
            '[dependencies]' 'mqi = "=0.4.1"' >fetch/Cargo.toml
        cargo vendor --quiet --respect-source-config --manifest-path fetch/Cargo.toml vendor >/dev/null
    fi
    live_tests --quiet --no-run
}

check_client() {
    local name outcome
    export MQSERVER='DEV.APP.SVRCONN/TCP/localhost(1414)' MQ_CONNECT_TYPE=CLIENT MQ_USER=app MQ_PASSWORD=$PASSWORD
    live_tests --offline --no-fail-fast >report 2>&1 || { cat report && verdict "the suite as a whole" false; }
    while read -r _ name _ outcome; do
        verdict "$name" [ "$outcome" = ok ]
    done < <(grep -E '^test [a-z_:]+ \.\.\. ' report)
}
