"""Publishes one message. Usage: publish.py QMGR TOPIC TEXT"""

import sys

import ibmmq
from ibmmq import CMQC


def main(qmgr_name: str, topic_string: str, text: str) -> None:
    qmgr = ibmmq.connect(qmgr_name)
    topic = ibmmq.Topic(qmgr, topic_string=topic_string, open_opts=CMQC.MQOO_OUTPUT)
    topic.pub(text.encode(), ibmmq.MD(Format=CMQC.MQFMT_STRING))
    qmgr.disconnect()


if __name__ == "__main__":
    main(*sys.argv[1:])
