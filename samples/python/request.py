"""Sends a request, and waits for its reply on a temporary queue. Usage: request.py QMGR QUEUE TEXT"""

import sys

import ibmmq
from ibmmq import CMQC


def main(qmgr_name: str, queue_name: str, text: str) -> None:
    qmgr = ibmmq.connect(qmgr_name)
    model = ibmmq.OD(ObjectName=b"SYSTEM.DEFAULT.MODEL.QUEUE")
    replies = ibmmq.Queue(qmgr, model, CMQC.MQOO_INPUT_EXCLUSIVE)

    request = ibmmq.MD(
        MsgType=CMQC.MQMT_REQUEST, Persistence=CMQC.MQPER_NOT_PERSISTENT, ReplyToQ=model.ObjectName
    )
    qmgr.put1(queue_name, text, request)

    wait = ibmmq.GMO(Options=CMQC.MQGMO_WAIT, WaitInterval=30_000)
    print("reply", replies.get(None, ibmmq.MD(CorrelId=request.MsgId), wait).decode())
    qmgr.disconnect()


if __name__ == "__main__":
    main(*sys.argv[1:])
