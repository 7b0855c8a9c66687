"""Subscribes to a topic, and prints the first publication. Usage: subscribe.py QMGR TOPIC"""

import sys

import ibmmq
from ibmmq import CMQC


def main(qmgr_name: str, topic_string: str) -> None:
    qmgr = ibmmq.connect(qmgr_name)
    description = ibmmq.SD(Options=CMQC.MQSO_CREATE | CMQC.MQSO_MANAGED | CMQC.MQSO_NON_DURABLE)
    description.set_vs("ObjectString", topic_string)
    subscription = ibmmq.Subscription(qmgr, description)
    print("subscribed", flush=True)

    wait = ibmmq.GMO(Options=CMQC.MQGMO_WAIT | CMQC.MQGMO_NO_PROPERTIES, WaitInterval=30_000)
    print("published", subscription.get(None, ibmmq.MD(), wait).decode())
    qmgr.disconnect()


if __name__ == "__main__":
    main(*sys.argv[1:])
