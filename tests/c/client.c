/* Linked with libmqic. MQSERVER names a channel that needs no password, and ADDRESS its listener. */
#include "check.h"

static char events[100];

static void record(MQHCONN connection, MQMD *md, MQGMO *gmo, char *buffer, MQCBC *context)
{
    MQSTS sts = {MQSTS_DEFAULT};
    CHECK(!md && !gmo && !buffer);
    FAILS(MQRC_CALL_IN_PROGRESS, MQCMIT, connection);
    OK(MQSTAT, connection, MQSTAT_TYPE_RECONNECTION, &sts);
    size_t used = strlen(events);
    snprintf(events + used, sizeof events - used, "%d:%d ", context->Reason, sts.Reason);
}

CASE(client_reconnects)
{
    MQCBD cbd = {MQCBD_DEFAULT};
    hc = connect_with(MQCNO_RECONNECT);
    q = open_queue(hc, "Q", ANY_USE);
    cbd.CallbackType = MQCBT_EVENT_HANDLER;
    cbd.CallbackFunction = (MQPTR)record;
    OK(MQCB, hc, MQOP_REGISTER, &cbd, MQHO_NONE, NULL, NULL);
    OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_SYNCPOINT), 0, NULL);
    weir("stop QM");
    weir("start QM");
    FAILS(MQRC_BACKED_OUT, MQCMIT, hc);
    CHECK(strcmp(events, "2544:2544 2545:0 ") == 0);
    put_text("through the same handle");
}

CASE(client_connects)
{
    struct {
        MQCNO cno;
        MQCD cd;
        MQCSP csp;
        char password[20];
    } all = {{MQCNO_DEFAULT}, {MQCD_CLIENT_CONN_DEFAULT}, {MQCSP_DEFAULT}, "a long password"};
    MQMD *md = new_md(MQFMT_NONE);
    put_text("by MQSERVER");
    unsetenv("MQSERVER");
    FAILS(MQRC_Q_MGR_NAME_ERROR, MQCONN, "QM", &hc);

    all.cno.Version = MQCNO_VERSION_7;
    all.cno.ClientConnOffset = sizeof all.cno;
    all.cno.SecurityParmsPtr = &all.csp;
    SET(all.cno.ApplName, "billing");
    SET(all.cd.ChannelName, "GUARDED");
    SET(all.cd.ConnectionName, getenv("ADDRESS"));
    all.cd.MaxMsgLength = 32768;
    all.csp.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
    all.csp.CSPUserIdPtr = "app";
    all.csp.CSPUserIdLength = 3;
    all.csp.CSPPasswordOffset = sizeof all.csp;
    all.csp.CSPPasswordLength = 6;
    FAILS(MQRC_NOT_AUTHORIZED, MQCONNX, "QM", &all.cno, &hc);
    all.csp.CSPPasswordLength = (MQLONG)strlen(all.password);
    OK(MQCONNX, "QM", &all.cno, &hc);
    CHECK(memcmp(all.cno.ConnectionId, MQCONNID_NONE, sizeof all.cno.ConnectionId) != 0);

    q = open_queue(hc, "Q", ANY_USE);
    put(md, "", 0);
    STARTS(md->UserIdentifier, "app ");
    STARTS(md->PutApplName, "billing ");
    static char too_long[32769];
    FAILS(MQRC_DATA_LENGTH_ERROR, MQPUT, hc, q, md, new_pmo(0), sizeof too_long, too_long);
    SET(all.cd.SecurityExit, "guard(Check)");
    FAILS(MQRC_CD_ERROR, MQCONNX, "QM", &all.cno, &hc);
}
