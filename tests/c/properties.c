/* Message handles, and the forms that properties take. */
#include "check.h"

static MQSMPO smpo = {MQSMPO_DEFAULT};
static MQPD pd = {MQPD_DEFAULT};

static void put_with(const char *property)
{
    MQPMO *pmo = new_pmo(0);
    pmo->NewMsgHandle = new_handle();
    set_text(pmo->NewMsgHandle, property, "red");
    OK(MQPUT, hc, q, new_md(MQFMT_STRING), pmo, 4, "body");
}

/* Browses the first message, and says whether its data has this folder in an MQRFH2. */
static int comes_in_header(MQLONG options, MQHMSG handle, const char *folder)
{
    MQMD *md = new_md(MQFMT_NONE);
    MQGMO *gmo = new_gmo(MQGMO_BROWSE_FIRST | options);
    gmo->MsgHandle = handle;
    OK(GET(md, gmo, sizeof data));
    STARTS(data + length - 4, "body");
    STARTS(md->Format, "MQ");
    CHECK((memcmp(md->Format, MQFMT_RF_HEADER_2, 8) == 0) == (length > 4));
    return memmem(data, (size_t)length, folder, strlen(folder)) != NULL;
}

/* Puts an MQRFH2 with one folder, whose length is a multiple of 4, and returns what was put. */
static const char *put_header(const char *folder, MQLONG reason)
{
    static struct {
        MQRFH2 fixed;
        MQLONG length;
        char rest[200];
    } message = {{MQRFH2_DEFAULT}, 0, ""};
    message.length = (MQLONG)strlen(folder);
    message.fixed.StrucLength = 40 + message.length;
    message.fixed.CodedCharSetId = 819;
    memcpy(message.fixed.Format, MQFMT_STRING, 8);
    snprintf(message.rest, sizeof message.rest, "%sbody", folder);
    ENDS(reason ? MQCC_FAILED : MQCC_OK, reason, MQPUT, hc, q, new_md(MQFMT_RF_HEADER_2), new_pmo(0),
         message.fixed.StrucLength + 4, &message);
    return (const char *)&message;
}

CASE(m52_a_handle_takes_the_properties_unless_propctl_is_force)
{
    MQHMSG handle = new_handle();
    set_text(handle, "left", "over");
    put_with("colour");
    CHECK(!comes_in_header(0, handle, "<usr>"));
    CHECK(has_text(handle, "colour", "red") && has_text(handle, "left", NULL));
    mqsc("ALTER QLOCAL(Q) PROPCTL(FORCE)");
    CHECK(comes_in_header(0, handle, "<usr>") && has_text(handle, "colour", NULL));
}

CASE(m53_without_a_handle_propctl_decides)
{
    put_with("own.colour");
    CHECK(!comes_in_header(0, MQHM_NONE, "<own"));
    mqsc("ALTER QLOCAL(Q) PROPCTL(ALL)");
    CHECK(comes_in_header(0, MQHM_NONE, "<own"));
    OK(GET(new_md(MQFMT_NONE), new_gmo(0), sizeof data));
    put_with("colour");
    mqsc("ALTER QLOCAL(Q) PROPCTL(COMPAT)");
    CHECK(comes_in_header(0, MQHM_NONE, "<colour>red</colour>"));
    mqsc("ALTER QLOCAL(Q) PROPCTL(NONE)");
    CHECK(!comes_in_header(0, MQHM_NONE, "<usr>"));
}

CASE(m54_get_options_override_the_queue)
{
    MQHMSG handle = new_handle();
    put_with("colour");
    CHECK(!comes_in_header(MQGMO_NO_PROPERTIES, handle, "<usr>") && has_text(handle, "colour", NULL));
    mqsc("ALTER QLOCAL(Q) PROPCTL(NONE)");
    CHECK(comes_in_header(MQGMO_PROPERTIES_FORCE_MQRFH2, handle, "<usr>"));
    CHECK(comes_in_header(MQGMO_PROPERTIES_COMPATIBILITY, MQHM_NONE, "<usr>"));
    CHECK(!comes_in_header(MQGMO_PROPERTIES_IN_HANDLE, handle, "<usr>") && has_text(handle, "colour", "red"));
    FAILS(MQRC_HMSG_ERROR, GET(new_md(MQFMT_NONE), new_gmo(MQGMO_PROPERTIES_IN_HANDLE), 0));
    OK(GET(new_md(MQFMT_NONE), new_gmo(0), sizeof data));
    put_header("<app><a>1</a></app> ", MQRC_NONE);
    CHECK(comes_in_header(MQGMO_NO_PROPERTIES, MQHM_NONE, "<app>"));
}

CASE(m55_an_mqrfh2_that_is_put_becomes_properties)
{
    MQOD od = {MQOD_DEFAULT};
    MQMD *md = new_md(MQFMT_NONE);
    put_header("<usr><size>1</usr>  ", MQRC_RFH_ERROR);
    put_text("other");
    const char *sent = put_header("<usr><size dt='i4'>7</size></usr>   ", MQRC_NONE);
    od.Version = MQOD_VERSION_4;
    SET(od.ObjectName, "Q");
    od.SelectionString = *string("size > 6");
    OK(MQOPEN, hc, &od, MQOO_BROWSE, &q);
    OK(GET(md, new_gmo(MQGMO_BROWSE_FIRST | MQGMO_NO_PROPERTIES), sizeof data));
    CHECK(length == 4 && md->CodedCharSetId == 819);
    STARTS(md->Format, MQFMT_STRING);
    mqsc("ALTER QLOCAL(Q) PROPCTL(V6COMPAT)");
    CHECK(comes_in_header(0, MQHM_NONE, "<usr>") && length == 80 && memcmp(data, sent, 80) == 0);
}

CASE(all_ten_types_cross_a_queue_in_order)
{
    MQBOOL yes = 1;
    MQINT64 number = -2;
    MQFLOAT32 single = 1.5f;
    MQFLOAT64 twice = -0.1;
    const struct {
        const char *name;
        MQLONG type, size;
        void *value;
    } all[] = {
        {"null", MQTYPE_NULL, 0, &yes},           {"yes", MQTYPE_BOOLEAN, 4, &yes},
        {"bytes", MQTYPE_BYTE_STRING, 3, "a\0b"}, {"i8", MQTYPE_INT8, 1, &number},
        {"i16", MQTYPE_INT16, 2, &number},        {"i32", MQTYPE_INT32, 4, &number},
        {"i64", MQTYPE_INT64, 8, &number},        {"f32", MQTYPE_FLOAT32, 4, &single},
        {"f64", MQTYPE_FLOAT64, 8, &twice},       {"own.text", MQTYPE_STRING, 3, "<&>"},
    };
    MQPMO *pmo = new_pmo(0);
    MQGMO *gmo = new_gmo(0);
    MQCMHO cmho = {MQCMHO_DEFAULT};
    MQIMPO impo = {MQIMPO_DEFAULT};
    MQCHARV any = {MQPROP_INQUIRE_ALL};
    MQLONG type;
    cmho.Options = MQCMHO_NO_VALIDATION;
    OK(MQCRTMH, MQHC_UNASSOCIATED_HCONN, &cmho, &pmo->OriginalMsgHandle);
    gmo->MsgHandle = new_handle();
    FAILS(MQRC_PROPERTY_NAME_ERROR, MQSETMP, hc, gmo->MsgHandle, &smpo, string("null"), &pd, MQTYPE_NULL, 0,
          NULL);
    for (int i = 0; i < 10; i++) {
        OK(MQSETMP, MQHC_UNASSOCIATED_HCONN, pmo->OriginalMsgHandle, &smpo, string(all[i].name), &pd,
           all[i].type, all[i].size, all[i].value);
    }
    OK(MQPUT, hc, q, NULL, pmo, 0, NULL);
    OK(GET(NULL, gmo, 0));
    impo.Options = MQIMPO_INQ_NEXT;
    for (int i = 0; i < 10; i++) {
        char name[20] = "";
        impo.ReturnedName.VSPtr = name;
        impo.ReturnedName.VSBufSize = sizeof name;
        OK(MQINQMP, hc, gmo->MsgHandle, &impo, &any, &pd, &type, sizeof data, data, &length);
        CHECK(strcmp(name, all[i].name) == 0 && type == all[i].type && length == all[i].size);
        CHECK(memcmp(data, all[i].value, (size_t)length) == 0);
    }
    FAILS(MQRC_PROPERTY_NOT_AVAILABLE, MQINQMP, hc, gmo->MsgHandle, &impo, &any, &pd, &type, 0, NULL,
          &length);
    CHECK(has_text(gmo->MsgHandle, "yes", "TRUE") && has_text(gmo->MsgHandle, "i16", "-2"));
}

CASE(the_cursor_survives_a_short_buffer_and_a_deletion)
{
    MQHMSG handle = new_handle();
    MQIMPO impo = {MQIMPO_DEFAULT};
    MQDMPO dmpo = {MQDMPO_DEFAULT};
    MQCHARV *any = string("%");
    MQLONG type = MQTYPE_INT32, number;
    set_text(handle, "a", "long value");
    set_text(handle, "b", "12");
    FAILS(MQRC_PROPERTY_VALUE_TOO_BIG, MQINQMP, hc, handle, &impo, any, &pd, &type, 2, data, &length);
    impo.Options = MQIMPO_INQ_PROP_UNDER_CURSOR;
    OK(MQINQMP, hc, handle, &impo, any, &pd, &type, length, data, &length);
    STARTS(data, "long value");
    impo.Options |= MQIMPO_CONVERT_TYPE;
    type = MQTYPE_INT32;
    FAILS(MQRC_PROP_NUMBER_FORMAT_ERROR, MQINQMP, hc, handle, &impo, any, &pd, &type, 4, &number, &length);
    dmpo.Options = MQDMPO_DEL_PROP_UNDER_CURSOR;
    OK(MQDLTMP, hc, handle, &dmpo, any);
    WARNS(MQRC_PROPERTY_NOT_AVAILABLE, MQDLTMP, hc, handle, &dmpo, any);
    impo.Options = MQIMPO_INQ_NEXT | MQIMPO_CONVERT_TYPE;
    OK(MQINQMP, hc, handle, &impo, any, &pd, &type, 4, &number, &length);
    CHECK(number == 12 && has_text(handle, "a", NULL));
}

CASE(a_reply_is_made_from_the_requests_handle)
{
    MQMD *request = new_md(MQFMT_NONE), *reply = new_md(MQFMT_NONE);
    MQGMO *gmo = new_gmo(0);
    MQPMO *pmo = new_pmo(MQPMO_MD_FOR_OUTPUT_ONLY);
    MQLONG priority = 7;
    put_with("colour");
    pmo->OriginalMsgHandle = gmo->MsgHandle = new_handle();
    OK(GET(request, gmo, 9));
    CHECK(has_text(gmo->MsgHandle, "Root.MQMD.Format", MQFMT_STRING));
    pmo->Action = MQACTP_REPLY;
    pmo->NewMsgHandle = new_handle();
    OK(MQSETMP, hc, pmo->NewMsgHandle, &smpo, string("Root.MQMD.Priority"), &pd, MQTYPE_INT32, 4, &priority);
    OK(MQPUT, hc, q, NULL, pmo, 0, NULL);
    OK(GET(reply, gmo, 0));
    CHECK(reply->MsgType == MQMT_REPLY && reply->Priority == 7 && has_text(gmo->MsgHandle, "colour", NULL));
    CHECK(memcmp(reply->CorrelId, request->MsgId, sizeof reply->CorrelId) == 0);
}

CASE(properties_go_to_a_buffer_and_back)
{
    MQHMSG from = new_handle(), to = new_handle();
    MQMHBO mhbo = {MQMHBO_DEFAULT};
    MQBMHO bmho = {MQBMHO_DEFAULT};
    MQMD *md = new_md(MQFMT_STRING);
    set_text(from, "colour", "red");
    set_text(from, "own.size", "9");
    mhbo.Options |= MQMHBO_DELETE_PROPERTIES;
    FAILS(MQRC_PROPERTY_VALUE_TOO_BIG, MQMHBUF, hc, from, &mhbo, string("usr.%"), md, 0, NULL, &length);
    OK(MQMHBUF, hc, from, &mhbo, string("usr.%"), md, length, data, &length);
    STARTS(md->Format, MQFMT_RF_HEADER_2);
    CHECK(has_text(from, "colour", NULL) && has_text(from, "own.size", "9"));
    memcpy(data + length, "body", sizeof "body");
    OK(MQBUFMH, hc, to, &bmho, md, length + 4, data, &length);
    CHECK(length == 4 && has_text(to, "colour", "red"));
    STARTS(data, "body");
    STARTS(md->Format, MQFMT_STRING);
}
