/* MQCB and MQCTL. */
#include "check.h"

#include <semaphore.h>

static MQCTLO ctlo = {MQCTLO_DEFAULT};
static sem_t called;
/* Each call so far: a message's data, an event's reason, or a letter for its type. */
static char calls[4096];

/* A message that says "stop" or "suspend" does so to the connection. */
static void record(MQHCONN connection, MQMD *md, MQGMO *gmo, char *buffer, MQCBC *context)
{
    char call[100];
    if (md) {
        snprintf(call, sizeof call, "%.*s", gmo->ReturnedLength, buffer);
    } else if (context->CallType == MQCBCT_EVENT_CALL) {
        snprintf(call, sizeof call, "%d", context->Reason);
    } else {
        snprintf(call, sizeof call, "%c", " SERD"[context->CallType]);
    }
    size_t used = strlen(calls);
    snprintf(calls + used, sizeof calls - used, "%s%s ", (char *)context->CallbackArea, call);
    if (strcmp(call, "stop") == 0 || strcmp(call, "suspend") == 0) {
        OK(MQCMIT, connection);
        OK(MQCTL, connection, call[1] == 't' ? MQOP_STOP : MQOP_SUSPEND, &ctlo);
    }
    sem_post(&called);
}

static MQCBD *recorder(const char *label, MQLONG options)
{
    static MQCBD cbd = {MQCBD_DEFAULT};
    cbd.CallbackFunction = (MQPTR)record;
    cbd.CallbackArea = (MQPTR)label;
    cbd.Options = options;
    return &cbd;
}

static void await(int count)
{
    while (count--) {
        CHECK(sem_wait(&called) == 0);
    }
}

CASE(a_consumer_hears_of_each_stage_of_its_life)
{
    const MQLONG all = MQCBDO_REGISTER_CALL | MQCBDO_START_CALL | MQCBDO_STOP_CALL | MQCBDO_DEREGISTER_CALL;
    put_text("one");
    put_text("stop");
    put_text("left");
    OK(MQCB, hc, MQOP_REGISTER, recorder("", all), q, NULL, new_gmo(MQGMO_SYNCPOINT));
    OK(MQCTL, hc, MQOP_START_WAIT, &ctlo);
    OK(MQBACK, hc);
    CHECK(depth(q) == 1);
    OK(MQCB, hc, MQOP_DEREGISTER, NULL, q, NULL, NULL);
    CHECK(strcmp(calls, "R S one stop E D ") == 0);
    FAILS(MQRC_CALLBACK_NOT_REGISTERED, MQCB, hc, MQOP_SUSPEND, NULL, q, NULL, NULL);
    FAILS(MQRC_NO_CALLBACKS_ACTIVE, MQCTL, hc, MQOP_START_WAIT, &ctlo);
}

CASE(a_started_connection_takes_other_calls_only_while_suspended)
{
    OK(MQCB, hc, MQOP_REGISTER, recorder("", 0), q, new_md(MQFMT_NONE), new_gmo(0));
    FAILS(MQRC_OPERATION_NOT_ALLOWED, MQCTL, hc, MQOP_SUSPEND, &ctlo);
    OK(MQCTL, hc, MQOP_START, &ctlo);
    FAILS(MQRC_HCONN_ASYNC_ACTIVE, MQCMIT, hc);
    for (int i = 0; i < 300; i++) {
        OK(MQCTL, hc, MQOP_SUSPEND, &ctlo);
        put_text("x");
        OK(MQCTL, hc, MQOP_RESUME, &ctlo);
        await(i % 3 == 2 ? 3 : 0);
    }
    weir("put QM Q suspend");
    await(1);
    CHECK(depth(q) == 0 && strlen(calls) == 608);
    MQGMO *brief = new_gmo(MQGMO_WAIT);
    brief->WaitInterval = 1;
    FAILS(MQRC_NO_MSG_AVAILABLE, GET(new_md(MQFMT_NONE), brief, 0));
    OK(MQCTL, hc, MQOP_RESUME, &ctlo);
    OK(MQDISC, &hc);
}

CASE(a_busy_queue_starves_no_other)
{
    MQHOBJ first = q;
    put_text("1");
    put_text("2");
    mqsc("DEFINE QLOCAL(R)");
    q = open_queue(hc, "R", ANY_USE);
    put_text("1");
    OK(MQCB, hc, MQOP_REGISTER, recorder("q", 0), first, NULL, new_gmo(0));
    OK(MQCB, hc, MQOP_REGISTER, recorder("r", 0), q, NULL, new_gmo(0));
    OK(MQCTL, hc, MQOP_START, &ctlo);
    await(3);
    weir("put QM R 2");
    await(1);
    OK(MQCTL, hc, MQOP_STOP, &ctlo);
    CHECK(strcmp(calls, "q1 r1 q2 r2 ") == 0);
}

CASE(a_consumer_hears_of_an_empty_queue_and_is_suspended_by_a_long_message)
{
    MQCBD *cbd = recorder("", 0);
    MQGMO *gmo = new_gmo(MQGMO_WAIT);
    gmo->WaitInterval = 0;
    cbd->MaxMsgLength = 3;
    OK(MQCB, hc, MQOP_REGISTER, cbd, q, NULL, gmo);
    OK(MQCTL, hc, MQOP_START, &ctlo);
    await(1);
    weir("put QM Q one");
    await(2);
    weir("put QM Q longer");
    await(1);
    OK(MQCTL, hc, MQOP_STOP, &ctlo);
    CHECK(strcmp(calls, "2033 one 2033 lon ") == 0 && depth(q) == 1);
    FAILS(MQRC_NO_CALLBACKS_ACTIVE, MQCTL, hc, MQOP_START_WAIT, &ctlo);
}

CASE(an_inhibited_consumer_recovers_and_the_event_handler_hears_of_the_end)
{
    put_text("one");
    mqsc("ALTER QLOCAL(Q) GET(DISABLED)");
    OK(MQCB, hc, MQOP_REGISTER, recorder("", 0), q, NULL, new_gmo(0));
    MQCBD *handler = recorder("handler:", 0);
    handler->CallbackType = MQCBT_EVENT_HANDLER;
    OK(MQCB, hc, MQOP_REGISTER, handler, MQHO_NONE, NULL, NULL);
    OK(MQCTL, hc, MQOP_START, &ctlo);
    await(1);
    STARTS(calls, "2016 ");
    mqsc("ALTER QLOCAL(Q) GET(ENABLED)");
    while (!strstr(calls, "one")) {
        await(1);
    }
    weir("stop QM");
    while (!strstr(calls, "handler:")) {
        await(1);
    }
    OK(MQCTL, hc, MQOP_STOP, &ctlo);
    CHECK(strstr(calls, "one 2009 handler:2009 ") || strstr(calls, "one 2162 handler:2162 "));
}
