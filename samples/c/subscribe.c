/* Subscribes to a topic, which may have wildcards, and prints the first publication. */
#include "sample.h"

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQHOBJ queue = MQHO_NONE, subscription;
    MQSD sd = {MQSD_DEFAULT};
    MQMD md = {MQMD_DEFAULT};
    char text[TEXT_MAX];

    usage_unless(argc == 3, "subscribe QMGR TOPIC");
    CALL(MQCONN, argv[1], &connection);
    sd.Options = MQSO_CREATE | MQSO_MANAGED | MQSO_NON_DURABLE;
    sd.ObjectString.VSPtr = argv[2];
    sd.ObjectString.VSLength = MQVS_NULL_TERMINATED;
    CALL(MQSUB, connection, &sd, &queue, &subscription);
    puts("subscribed");
    fflush(stdout);

    require("MQGET", get_text(connection, queue, &md, MQGMO_NO_SYNCPOINT, WAIT_MILLISECONDS, text));
    printf("published %s\n", text);
    CALL(MQDISC, &connection);
    return 0;
}
