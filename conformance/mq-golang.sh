# shellcheck shell=bash
# The samples of the Go module mq-golang, compiled against our headers.

install_client() {
    local module=github.com/ibm-messaging/mq-golang/v5 source
    [ -f go.mod ] || go mod init conformance
    go get "$module@v5.7.0"
    source=$(go list -m -f '{{.Dir}}' "$module")/samples
    # Go's cache does not notice a change to headers outside the package.
    CGO_CFLAGS+=" -DHEADERS=$(cat "$MQ_HOME"/inc/*.h | cksum | cut -d' ' -f1)"
    mkdir -p samples
    install -m 644 "$source"/*.go samples/
    for file in samples/*.go; do go build -o "${file%.go}" "$file"; done
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'exec "samples/$1" "$2" "$3"' >sample
    chmod +x sample
}

on_queue() { verdict "$1" prints "$2" ./sample "$1" DEV.QUEUE.1 QM1; }

connects() {
    MQSAMP_USER_ID=app prints 'Connection to QM1 succeeded' samples/amqsconn QM1 DEV.APP.SVRCONN 'localhost(1414)' <<<"$PASSWORD"
}

check_client() {
    on_queue amqsput 'Put message to DEV.QUEUE.1'
    on_queue amqsgbr 'Got message of length .*Hello'
    on_queue amqsget 'Got message of length .*Hello'
    weir put QM1 DEV.QUEUE.1 first second
    on_queue amqscb 'In callback - Got message .*second'
    on_queue amqsdlh 'DLH Structure'
    on_queue amqsprop "Name: 'PROP9"
    on_queue amqsinq "MQCA_Q_NAME.*'DEV.QUEUE.1'"
    on_queue amqspcf 'Name: MQIA_MAX_Q_DEPTH'
    mqsc "ALTER QLOCAL(DEV.QUEUE.1) BOTHRESH(2) BOQNAME(DEV.QUEUE.2)"
    weir put QM1 DEV.QUEUE.1 poison
    on_queue amqsbo 'About to move poison message'
    on_queue amqsset 'attributes successfully changed'
    verdict "amqssub and amqspub" subscribes_to dev/go 'Got message of length .*Hello' ./sample
    verdict amqsconn connects
    skip amqsconntls "it has TLS_RSA_WITH_AES_128_CBC_SHA256 written in, which has no forward secrecy and which Weir refuses"
    skip amqsjwt "it needs a token server, and Weir takes no tokens"
}
