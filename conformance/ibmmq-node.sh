# shellcheck shell=bash
# The samples of npm's ibmmq. Its install script, which would download IBM's client, is not run.

install_client() {
    [ -d node_modules/ibmmq ] || npm install --prefix . --silent --ignore-scripts --no-audit --save-exact ibmmq@2.1.9
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'exec node "node_modules/ibmmq/samples/$1.js" "$2" "$3"' >sample
    chmod +x sample
}

on_queue() { verdict "$1" prints "$2" ./sample "$1" DEV.QUEUE.1 QM1; }

check_client() {
    on_queue amqsput 'MQPUT successful'
    on_queue amqsbra 'message <Hello'
    on_queue amqsget 'message len=.*<Hello'
    on_queue amqsputp 'MQPUT successful'
    on_queue amqsgeta 'message <Hello'
    weir put QM1 DEV.QUEUE.1 first second
    on_queue amqsgetac 'message <second>'
    on_queue amqsdlh 'DLH is .*"Reason":'
    on_queue amqsprop 'Property name  : PROP'
    on_queue amqsset 'MQSET of queue successful'
    verdict amqsinq prints 'ccsid=1208 qmgrName = "QM1' ./sample amqsinq QM1
    verdict "amqssub and amqspub" subscribes_to dev/node 'message <Hello' ./sample

    # These two have their user, password, channels and key repository written in.
    weir user add QM1 mqguest --password-file <(echo 'passw0rd!Passw0rd') >/dev/null
    mqsc "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('mqguest') AUTHADD(CONNECT,INQ)" \
        "DEFINE CHANNEL(SYSTEM.SSL.SVRCONN) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)" \
        "SET CHLAUTH(SYSTEM.DEF.SVRCONN) TYPE(ADDRESSMAP) ADDRESS(*) USERSRC(CHANNEL) ACTION(REPLACE)" \
        "SET CHLAUTH(SYSTEM.SSL.SVRCONN) TYPE(ADDRESSMAP) ADDRESS(*) USERSRC(CHANNEL) ACTION(REPLACE)"
    mkdir -p mykey && cp "$WEIR_HOME/authority.pem" mykey/
    verdict amqsconn prints 'MQDISC successful' ./sample amqsconn
    verdict amqsconntls prints 'MQDISC successful' ./sample amqsconntls QM1 'localhost(1414)'
    skip amqsjwt "it needs a token server, and Weir takes no tokens"
}
