# shellcheck shell=bash disable=SC2154
# The wheel of PyPI's ibmmq, with the tests of its source package.

install_client() {
    python_environment conformance/ibmmq-python/env --only-binary ibmmq "ibmmq==$IBMMQ_VERSION" \
        pytest==9.2.0 ddt==1.7.2 testfixtures==12.5.0 mock==5.2.0
    if [ ! -d "ibmmq-$IBMMQ_VERSION" ]; then
        env/bin/pip download --quiet --disable-pip-version-check --no-deps --no-binary ibmmq "ibmmq==$IBMMQ_VERSION"
        tar -xzf "ibmmq-$IBMMQ_VERSION.tar.gz"
    fi
}

check_client() {
    # The suite takes these two for granted.
    mqsc "DEFINE QLOCAL(SEED) DESCR('IBM MQ tests look for this')"
    weir put QM1 SEED 'some queue must not be empty'
    export PY_IBMMQ_TEST_QM_PORT=1414 PY_IBMMQ_TEST_QM_PASSWORD=$PASSWORD PY_IBMMQ_TEST_QM_APP_PASSWORD=$PASSWORD
    local refused=without_cred admitted='test_init_name or none_credentials or without_optional'
    admitted+=' or (test_queue_manager.py and test_connect and not tcp)'
    run_suite -k "not ($refused or $admitted)"

    # These five skip themselves where a password is required. One expects a client that gives none to be
    # refused, and the rest expect it to be let in.
    export MQ_CONNECT_TYPE=CLIENT PY_IBMMQ_TEST_QM_CONNAUTH_USE_PW=OPTIONAL
    mqsc "ALTER AUTHINFO(DEV.AUTHINFO) AUTHTYPE(IDPWOS) CHCKCLNT(OPTIONAL)" "REFRESH SECURITY"
    run_suite -k "$refused"
    mqsc "ALTER QMGR CHLAUTH(DISABLED)" "ALTER CHANNEL(DEV.APP.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('app')" \
        "ALTER CHANNEL(DEV.ADMIN.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('admin')"
    run_suite -k "$admitted"
}

run_suite() {
    local outcome name
    timeout 600 env/bin/pytest --verbose --tb=short -rs -p no:cacheprovider "ibmmq-$IBMMQ_VERSION/code/tests" "$@" >report ||
        { cat report && verdict "the suite as a whole" false; }
    grep '^SKIPPED' report || true
    while read -r name outcome; do
        if [ "$outcome" = SKIPPED ]; then skipped=$((skipped + 1)); else verdict "$name" [ "$outcome" = PASSED ]; fi
    done < <(sed -En 's/^(.*::[^ ]*) (PASSED|FAILED|ERROR|SKIPPED).*/\1 \2/p' report)
}
