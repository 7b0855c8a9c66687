"""Started by a trigger monitor, which says in an MQTMC2 which queue has work. It empties that queue."""

import sys

import ibmmq
from ibmmq import CMQC


def next_message(queue: ibmmq.Queue) -> str | None:
    try:
        data: bytes = queue.get(None, ibmmq.MD(), ibmmq.GMO(Options=CMQC.MQGMO_SYNCPOINT))
    except ibmmq.MQMIError as error:
        if error.reason == CMQC.MQRC_NO_MSG_AVAILABLE:
            return None
        raise
    return data.decode()


def main(argument: str) -> None:
    trigger = ibmmq.TMC2()
    trigger.unpack(argument.encode())
    qmgr = ibmmq.connect(trigger.QMgrName)
    queue = ibmmq.Queue(qmgr, trigger.QName, CMQC.MQOO_INPUT_SHARED)
    while (text := next_message(queue)) is not None:
        print("handled", text, flush=True)
        # The message goes only once its work is done.
        qmgr.commit()
    qmgr.disconnect()


if __name__ == "__main__":
    main(sys.argv[1])
