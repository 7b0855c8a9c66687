"""Answers one request with its text in capitals. Usage: reply.py QMGR QUEUE"""

import sys

import ibmmq
from ibmmq import CMQC


def main(qmgr_name: str, queue_name: str) -> None:
    qmgr = ibmmq.connect(qmgr_name)
    requests = ibmmq.Queue(qmgr, queue_name, CMQC.MQOO_INPUT_SHARED)
    request = ibmmq.MD()
    wait = ibmmq.GMO(Options=CMQC.MQGMO_WAIT | CMQC.MQGMO_SYNCPOINT, WaitInterval=30_000)
    text = requests.get(None, request, wait).decode()

    sender = ibmmq.OD(ObjectName=request.ReplyToQ, ObjectQMgrName=request.ReplyToQMgr)
    reply = ibmmq.MD(MsgType=CMQC.MQMT_REPLY, Persistence=request.Persistence, CorrelId=request.MsgId)
    qmgr.put1(sender, text.upper(), reply, ibmmq.PMO(Options=CMQC.MQPMO_SYNCPOINT))
    # The request goes, and the reply appears, together.
    qmgr.commit()
    qmgr.disconnect()


if __name__ == "__main__":
    main(*sys.argv[1:])
