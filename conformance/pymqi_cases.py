"""Runs the case that its argument names, through pymqi."""

import os
import sys
from collections.abc import Callable

import pymqi
from pymqi import CMQC, CMQCFC


def connect(password: str = os.environ["PASSWORD"]) -> pymqi.QueueManager:
    return pymqi.connect("QM1", "DEV.ADMIN.SVRCONN", "localhost(1414)", "admin", password)


def reason_of(call: Callable[[], object]) -> int:
    try:
        call()
    except pymqi.MQMIError as error:
        return int(error.reason)
    return 0


def puts_and_gets() -> None:
    queue = pymqi.Queue(connect(), "DEV.QUEUE.1", CMQC.MQOO_OUTPUT | CMQC.MQOO_INPUT_SHARED)
    # The second outgrows pymqi's first buffer.
    bodies = [b"short", os.urandom(100_000)]
    for body in bodies:
        queue.put(body)
    assert [queue.get(), queue.get()] == bodies
    assert reason_of(queue.get) == CMQC.MQRC_NO_MSG_AVAILABLE


def backs_out() -> None:
    qmgr = connect()
    queue = pymqi.Queue(qmgr, "DEV.QUEUE.2", CMQC.MQOO_OUTPUT | CMQC.MQOO_INQUIRE)
    queue.put(b"undone", pymqi.MD(), pymqi.PMO(Options=CMQC.MQPMO_SYNCPOINT))
    assert queue.inquire(CMQC.MQIA_CURRENT_Q_DEPTH) == 1
    qmgr.backout()
    assert queue.inquire(CMQC.MQIA_CURRENT_Q_DEPTH) == 0


def sends_pcf() -> None:
    pcf = pymqi.PCFExecute(connect())
    name = {CMQC.MQCA_Q_NAME: b"BY.PCF"}
    pcf.MQCMD_CREATE_Q({**name, CMQC.MQIA_Q_TYPE: CMQC.MQQT_LOCAL, CMQC.MQIA_MAX_Q_DEPTH: 7})
    [reply] = pcf.MQCMD_INQUIRE_Q(name)
    assert reply[CMQC.MQIA_MAX_Q_DEPTH] == 7
    pcf.MQCMD_DELETE_Q({**name, CMQCFC.MQIACF_PURGE: CMQCFC.MQPO_YES})
    assert reason_of(lambda: pcf.MQCMD_INQUIRE_Q(name)) == CMQC.MQRC_UNKNOWN_OBJECT_NAME


def publishes() -> None:
    qmgr = connect()
    description = pymqi.SD(Options=CMQC.MQSO_CREATE | CMQC.MQSO_MANAGED)
    description.set_vs("ObjectString", "dev/pymqi")
    subscription = pymqi.Subscription(qmgr, description)
    pymqi.Topic(qmgr, topic_string="dev/pymqi", open_opts=CMQC.MQOO_OUTPUT).pub(b"news")
    assert subscription.get() == b"news"


def refuses_a_wrong_password() -> None:
    assert reason_of(lambda: connect("wrong")) == CMQC.MQRC_NOT_AUTHORIZED


if __name__ == "__main__":
    globals()[sys.argv[1]]()
