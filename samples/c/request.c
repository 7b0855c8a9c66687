/* Sends a request, and waits for its reply on a temporary queue. */
#include "sample.h"

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQHOBJ replies;
    MQOD model = {MQOD_DEFAULT}, service = {MQOD_DEFAULT};
    MQMD request = {MQMD_DEFAULT}, reply = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};
    char text[TEXT_MAX];

    usage_unless(argc == 4, "request QMGR QUEUE TEXT");
    CALL(MQCONN, argv[1], &connection);
    set_name(model.ObjectName, "SYSTEM.DEFAULT.MODEL.QUEUE");
    CALL(MQOPEN, connection, &model, MQOO_INPUT_EXCLUSIVE, &replies);

    set_name(service.ObjectName, argv[2]);
    request.MsgType = MQMT_REQUEST;
    request.Persistence = MQPER_NOT_PERSISTENT;
    memcpy(request.Format, MQFMT_STRING, sizeof request.Format);
    memcpy(request.ReplyToQ, model.ObjectName, sizeof request.ReplyToQ);
    CALL(MQPUT1, connection, &service, &request, &pmo, (MQLONG)strlen(argv[3]), argv[3]);

    memcpy(reply.CorrelId, request.MsgId, sizeof reply.CorrelId);
    require("MQGET", get_text(connection, replies, &reply, MQGMO_NO_SYNCPOINT, WAIT_MILLISECONDS, text));
    printf("reply %s\n", text);
    CALL(MQDISC, &connection);
    return 0;
}
