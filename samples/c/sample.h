/* What the samples share. Each ends at its first failure, which backs out any uncommitted work. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <cmqc.h>
#include <cmqstrc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_MAX 65536
#define WAIT_MILLISECONDS 30000

/* Makes a call, adding its completion code and its reason. */
#define CALL(verb, ...) \
    do { \
        MQLONG completion, reason; \
        verb(__VA_ARGS__, &completion, &reason); \
        require(#verb, reason); \
    } while (0)

static inline void require(const char *verb, MQLONG reason)
{
    if (reason != MQRC_NONE) {
        fprintf(stderr, "%s ended with %d %s\n", verb, reason, MQRC_STR(reason));
        exit(EXIT_FAILURE);
    }
}

static inline void usage_unless(int holds, const char *usage)
{
    if (!holds) {
        fprintf(stderr, "usage: %s\n", usage);
        exit(EXIT_FAILURE);
    }
}

/* A name fills its field, or ends at a NUL. */
static inline void set_name(MQCHAR48 field, const char *name)
{
    size_t length = strnlen(name, sizeof(MQCHAR48));
    memset(field, ' ', sizeof(MQCHAR48));
    memcpy(field, name, length);
}

static inline MQHOBJ open_queue(MQHCONN connection, const char *name, MQLONG options)
{
    MQOD od = {MQOD_DEFAULT};
    MQHOBJ queue;
    set_name(od.ObjectName, name);
    CALL(MQOPEN, connection, &od, options | MQOO_FAIL_IF_QUIESCING, &queue);
    return queue;
}

/* Waits for a message, and gives it as a C string. Returns MQRC_NONE or MQRC_NO_MSG_AVAILABLE. */
static inline MQLONG get_text(MQHCONN connection, MQHOBJ queue, MQMD *md, MQLONG options, MQLONG wait,
                              char text[TEXT_MAX])
{
    MQGMO gmo = {MQGMO_DEFAULT};
    MQLONG length = 0, completion, reason;
    gmo.Options = options | MQGMO_WAIT | MQGMO_CONVERT | MQGMO_NO_PROPERTIES | MQGMO_FAIL_IF_QUIESCING;
    gmo.WaitInterval = wait;
    MQGET(connection, queue, md, &gmo, TEXT_MAX - 1, text, &length, &completion, &reason);
    if (reason != MQRC_NO_MSG_AVAILABLE) {
        require("MQGET", reason);
        text[length] = '\0';
    }
    return reason;
}

#endif
