/* Puts a message, and gets it back by its id. */
#include "sample.h"

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQMD md = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};
    char text[TEXT_MAX];

    usage_unless(argc == 4, "put_get QMGR QUEUE TEXT");
    CALL(MQCONN, argv[1], &connection);
    MQHOBJ queue = open_queue(connection, argv[2], MQOO_OUTPUT | MQOO_INPUT_SHARED);

    memcpy(md.Format, MQFMT_STRING, sizeof md.Format);
    CALL(MQPUT, connection, queue, &md, &pmo, (MQLONG)strlen(argv[3]), argv[3]);

    /* The put left the message's id in the descriptor, so the get matches it. */
    require("MQGET", get_text(connection, queue, &md, MQGMO_NO_SYNCPOINT, 0, text));
    printf("got %s\n", text);
    CALL(MQDISC, &connection);
    return 0;
}
