/* Answers one request with its text in capitals. The get and the put commit together. */
#include "sample.h"

#include <ctype.h>

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQOD od = {MQOD_DEFAULT};
    MQMD request = {MQMD_DEFAULT}, reply = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};
    char text[TEXT_MAX];

    usage_unless(argc == 3, "reply QMGR QUEUE");
    CALL(MQCONN, argv[1], &connection);
    MQHOBJ requests = open_queue(connection, argv[2], MQOO_INPUT_SHARED);
    require("MQGET", get_text(connection, requests, &request, MQGMO_SYNCPOINT, WAIT_MILLISECONDS, text));
    for (char *letter = text; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }

    memcpy(od.ObjectName, request.ReplyToQ, sizeof od.ObjectName);
    memcpy(od.ObjectQMgrName, request.ReplyToQMgr, sizeof od.ObjectQMgrName);
    reply.MsgType = MQMT_REPLY;
    reply.Persistence = request.Persistence;
    memcpy(reply.Format, MQFMT_STRING, sizeof reply.Format);
    memcpy(reply.CorrelId, request.MsgId, sizeof reply.CorrelId);
    pmo.Options = MQPMO_SYNCPOINT;
    CALL(MQPUT1, connection, &od, &reply, &pmo, (MQLONG)strlen(text), text);
    CALL(MQCMIT, connection);
    CALL(MQDISC, &connection);
    return 0;
}
