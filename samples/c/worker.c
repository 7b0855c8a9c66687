/* Started by a trigger monitor, which says in an MQTMC2 which queue has work. It empties that queue. */
#include "sample.h"

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQTMC2 trigger;
    char text[TEXT_MAX];

    usage_unless(argc >= 2 && strlen(argv[1]) == sizeof trigger, "worker MQTMC2");
    memcpy(&trigger, argv[1], sizeof trigger);
    CALL(MQCONN, trigger.QMgrName, &connection);
    MQHOBJ queue = open_queue(connection, trigger.QName, MQOO_INPUT_SHARED);
    for (;;) {
        MQMD md = {MQMD_DEFAULT};
        if (get_text(connection, queue, &md, MQGMO_SYNCPOINT, 0, text) == MQRC_NO_MSG_AVAILABLE) {
            break;
        }
        /* The message goes only once its work is done. */
        if (printf("handled %s\n", text) < 0 || fflush(stdout) != 0) {
            return EXIT_FAILURE;
        }
        CALL(MQCMIT, connection);
    }
    CALL(MQDISC, &connection);
    return 0;
}
