/* MQGMO_CONVERT and MQXCNVC. */
#include "check.h"

#include <arpa/inet.h>

/* "Grüß" */
#define IN_UTF_8 "Gr\xc3\xbc\xc3\x9f"
#define IN_EBCDIC "\xc7\x99\xdc\x59"
#define CONVERT(md, size) GET(md, new_gmo(MQGMO_CONVERT), size)

static MQMD *in(MQLONG ccsid, MQLONG encoding, const char *format)
{
    MQMD *md = new_md(format);
    md->CodedCharSetId = ccsid;
    md->Encoding = encoding;
    return md;
}

static MQMD *native(void)
{
    return new_md(MQFMT_NONE);
}

CASE(m48_a_get_converts_only_what_differs)
{
    MQMD *md = native();
    put(in(500, MQENC_S390, MQFMT_STRING), IN_EBCDIC, 4);
    OK(CONVERT(md, 99));
    CHECK(length == 6 && md->CodedCharSetId == 1208 && md->Encoding == MQENC_NATIVE);
    STARTS(data, IN_UTF_8);

    put_text(IN_UTF_8);
    OK(CONVERT(in(1200, MQENC_NORMAL, MQFMT_NONE), 99));
    STARTS(data, "\0G\0r\0\xfc\0\xdf");

    put(native(), "\xff", 1);
    OK(CONVERT(native(), 99));
    put(in(500, MQENC_S390, MQFMT_NONE), NULL, 0);
    OK(CONVERT(native(), 99));
    put(in(500, MQENC_S390, MQFMT_NONE), "\xff", 1);
    WARNS(MQRC_FORMAT_ERROR, CONVERT(native(), 99));
}

CASE(m48_the_default_ccsid_is_the_queue_managers_both_ways)
{
    MQMD *md = native();
    mqsc("ALTER QMGR CCSID(819)");
    hc = connect_with(MQCNO_NONE);
    q = open_queue(hc, "Q", ANY_USE);
    put_text("\xfc");
    OK(CONVERT(md, 99));
    CHECK(length == 1 && md->CodedCharSetId == 819);
}

CASE(m49_what_is_not_converted_is_consumed_and_rightly_described)
{
    MQMD *md = in(819, MQENC_NATIVE, MQFMT_NONE);
    put_text("\xe2\x82\xac");
    WARNS(MQRC_NOT_CONVERTED, CONVERT(md, 99));
    CHECK(md->CodedCharSetId == 1208 && depth(q) == 0);
    STARTS(data, "\xe2\x82\xac");

    struct {
        MQDLH dlh;
        char text[4];
    } letter = {{MQDLH_DEFAULT}, "\xe2\x82\xac"};
    letter.dlh.Reason = MQRC_Q_FULL;
    letter.dlh.Encoding = MQENC_NATIVE;
    letter.dlh.CodedCharSetId = MQCCSI_INHERIT;
    memcpy(letter.dlh.Format, MQFMT_STRING, 8);
    put(new_md(MQFMT_DEAD_LETTER_HEADER), &letter, sizeof letter);
    md = in(500, MQENC_S390, MQFMT_NONE);
    WARNS(MQRC_NOT_CONVERTED, MQGET, hc, q, md, new_gmo(MQGMO_CONVERT), sizeof letter, &letter, &length);
    CHECK(md->CodedCharSetId == 500 && ntohl(letter.dlh.Reason) == MQRC_Q_FULL);
    CHECK(ntohl(letter.dlh.CodedCharSetId) == 1208 && ntohl(letter.dlh.Encoding) == MQENC_NATIVE);
    STARTS(letter.dlh.StrucId, "\xc4\xd3\xc8\x40");
    STARTS(letter.text, "\xe2\x82\xac");
}

CASE(m50_data_that_outgrows_the_buffer_comes_unconverted)
{
    MQMD *md = native();
    put(in(500, MQENC_S390, MQFMT_STRING), IN_EBCDIC, 4);
    WARNS(MQRC_TRUNCATED_MSG_FAILED, CONVERT(md, 3));
    CHECK(md->CodedCharSetId == 500 && strcmp(data, "\xc7\x99\xdc") == 0);
    md = native();
    WARNS(MQRC_CONVERTED_MSG_TOO_BIG, CONVERT(md, 5));
    CHECK(length == 4 && md->CodedCharSetId == 500 && depth(q) == 0);
    STARTS(data, IN_EBCDIC);

    put_text(IN_UTF_8);
    MQGMO *gmo = new_gmo(MQGMO_CONVERT | MQGMO_ACCEPT_TRUNCATED_MSG);
    WARNS(MQRC_TRUNCATED_MSG_ACCEPTED, GET(in(819, MQENC_NATIVE, MQFMT_NONE), gmo, 5));
    CHECK(gmo->ReturnedLength == 3);
    STARTS(data, "Gr\xfc");
}

CASE(m51_built_in_formats_convert_and_unknown_ccsids_warn)
{
    put(in(60000, MQENC_NATIVE, MQFMT_STRING), "a", 1);
    WARNS(MQRC_SOURCE_CCSID_ERROR, CONVERT(native(), 99));
    put_text("a");
    WARNS(MQRC_TARGET_CCSID_ERROR, CONVERT(in(60000, MQENC_NATIVE, MQFMT_NONE), 99));

    const MQLONG words[] = {MQCFT_USER, 36, 1, 0, 1, 1, 0, 0, 1, MQCFT_STRING, 24, MQCA_Q_DESC, 0, 4};
    MQLONG pcf[16];
    for (int i = 0; i < 14; i++) {
        pcf[i] = (MQLONG)htonl(words[i]);
    }
    memcpy(&pcf[14], IN_EBCDIC, 4);
    put(in(500, MQENC_S390, MQFMT_PCF), pcf, 60);
    OK(GET(native(), new_gmo(MQGMO_BROWSE_FIRST), 99));
    CHECK(memcmp(data, pcf, 60) == 0);
    OK(MQGET, hc, q, native(), new_gmo(MQGMO_CONVERT), sizeof pcf, pcf, &length);
    CHECK(length == 64 && pcf[0] == MQCFT_USER && pcf[10] == 28 && pcf[11] == MQCA_Q_DESC && pcf[13] == 6);
    STARTS(&pcf[14], IN_UTF_8);

    MQTM tm = {MQTM_DEFAULT};
    SET(tm.QName, "A");
    put(new_md(MQFMT_TRIGGER), &tm, sizeof tm);
    OK(MQGET, hc, q, in(37, MQENC_S390, MQFMT_NONE), new_gmo(MQGMO_CONVERT), sizeof tm, &tm, &length);
    CHECK(ntohl(tm.Version) == 1);
    STARTS(tm.QName, "\xc1\x40");
}

CASE(mqxcnvc_converts_pads_and_cuts_between_characters)
{
    OK(MQXCNVC, hc, MQDCC_FILL_TARGET_BUFFER, 1208, 6, IN_UTF_8, 500, 6, data, &length);
    STARTS(data, IN_EBCDIC "\x40\x40");
    WARNS(MQRC_CONVERTED_MSG_TOO_BIG, MQXCNVC, hc, 0, 500, 4, IN_EBCDIC, 1208, 5, data, &length);
    CHECK(length == 4);
    OK(MQXCNVC, MQHC_DEF_HCONN, MQDCC_TARGET_ENC_NORMAL, 819, 1, "\xfc", 1200, 9, data, &length);
    STARTS(data, "\0\xfc");
    FAILS(MQRC_TARGET_CCSID_ERROR, MQXCNVC, hc, 0, 819, 1, "a", 60000, 9, data, &length);
}
