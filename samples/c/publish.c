/* Publishes one message. */
#include "sample.h"

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQOD od = {MQOD_DEFAULT};
    MQMD md = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};

    usage_unless(argc == 4, "publish QMGR TOPIC TEXT");
    CALL(MQCONN, argv[1], &connection);
    od.Version = MQOD_VERSION_4;
    od.ObjectType = MQOT_TOPIC;
    od.ObjectString.VSPtr = argv[2];
    od.ObjectString.VSLength = MQVS_NULL_TERMINATED;
    memcpy(md.Format, MQFMT_STRING, sizeof md.Format);
    CALL(MQPUT1, connection, &od, &md, &pmo, (MQLONG)strlen(argv[3]), argv[3]);
    CALL(MQDISC, &connection);
    return 0;
}
