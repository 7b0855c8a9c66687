"""Puts a message, and gets it back by its id. Usage: put_get.py QMGR QUEUE TEXT"""

import sys

import ibmmq
from ibmmq import CMQC


def main(qmgr_name: str, queue_name: str, text: str) -> None:
    qmgr = ibmmq.connect(qmgr_name)
    queue = ibmmq.Queue(qmgr, queue_name, CMQC.MQOO_OUTPUT | CMQC.MQOO_INPUT_SHARED)
    sent = ibmmq.MD()
    queue.put(text, sent)
    print("got", queue.get(None, ibmmq.MD(MsgId=sent.MsgId)).decode())
    qmgr.disconnect()


if __name__ == "__main__":
    main(*sys.argv[1:])
