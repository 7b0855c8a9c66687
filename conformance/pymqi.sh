# shellcheck shell=bash disable=SC2154
# PyPI's pymqi, compiled afresh against our headers. Its package has no tests, so these are ours.

install_client() {
    python_environment conformance/pymqi/env --force-reinstall --no-cache-dir --no-binary pymqi pymqi==1.12.13
}

check_client() {
    for name in puts_and_gets backs_out sends_pcf publishes refuses_a_wrong_password; do
        verdict "$name" timeout 60 env/bin/python "$here/pymqi_cases.py" "$name"
    done
}
