/* Bad arguments, and structures of every version. */
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

CASE(null_pointers_give_their_reasons)
{
    MQOD od = {MQOD_DEFAULT};
    MQCNO cno = {MQCNO_DEFAULT};
    MQCMHO cmho = {MQCMHO_DEFAULT};
    MQSMPO smpo = {MQSMPO_DEFAULT};
    MQPD pd = {MQPD_DEFAULT};
    MQMD *md = new_md(MQFMT_NONE);
    MQLONG out, selector = MQIA_Q_TYPE;
    MQHMSG handle = new_handle();

    FAILS(MQRC_Q_MGR_NAME_ERROR, MQCONN, NULL, &out);
    FAILS(MQRC_HCONN_ERROR, MQCONNX, "QM", &cno, NULL);
    FAILS(MQRC_CNO_ERROR, MQCONNX, "QM", NULL, &out);
    FAILS(MQRC_HCONN_ERROR, MQDISC, NULL);
    FAILS(MQRC_OD_ERROR, MQOPEN, hc, NULL, MQOO_OUTPUT, &out);
    CHECK(out == MQHO_UNUSABLE_HOBJ);
    FAILS(MQRC_HOBJ_ERROR, MQOPEN, hc, &od, MQOO_OUTPUT, NULL);
    FAILS(MQRC_HOBJ_ERROR, MQCLOSE, hc, NULL, 0);
    FAILS(MQRC_MD_ERROR, MQPUT, hc, q, NULL, new_pmo(0), 0, NULL);
    FAILS(MQRC_PMO_ERROR, MQPUT, hc, q, md, NULL, 0, NULL);
    FAILS(MQRC_BUFFER_ERROR, MQPUT, hc, q, md, new_pmo(0), 1, NULL);
    FAILS(MQRC_OD_ERROR, MQPUT1, hc, NULL, md, new_pmo(0), 0, NULL);
    put_text("stays");
    FAILS(MQRC_MD_ERROR, GET(NULL, new_gmo(0), 9));
    FAILS(MQRC_GMO_ERROR, GET(md, NULL, 9));
    FAILS(MQRC_BUFFER_ERROR, MQGET, hc, q, md, new_gmo(0), 9, NULL, &length);
    FAILS(MQRC_DATA_LENGTH_ERROR, MQGET, hc, q, md, new_gmo(0), 9, data, NULL);
    CHECK(depth(q) == 1);
    FAILS(MQRC_SELECTOR_ERROR, MQINQ, hc, q, 1, NULL, 1, &out, 0, NULL);
    FAILS(MQRC_INT_ATTRS_ARRAY_ERROR, MQINQ, hc, q, 1, &selector, 1, NULL, 0, NULL);
    FAILS(MQRC_CHAR_ATTRS_ERROR, MQSET, hc, q, 1, &selector, 1, &out, 1, NULL);
    FAILS(MQRC_SD_ERROR, MQSUB, hc, NULL, &out, &out);
    FAILS(MQRC_STS_ERROR, MQSTAT, hc, MQSTAT_TYPE_ASYNC_ERROR, NULL);
    FAILS(MQRC_CBD_ERROR, MQCB, hc, MQOP_REGISTER, NULL, q, md, new_gmo(0));
    FAILS(MQRC_CTLO_ERROR, MQCTL, hc, MQOP_START, NULL);
    FAILS(MQRC_HMSG_ERROR, MQCRTMH, hc, &cmho, NULL);
    FAILS(MQRC_DMHO_ERROR, MQDLTMH, hc, &handle, NULL);
    FAILS(MQRC_PROPERTY_NAME_ERROR, MQSETMP, hc, handle, &smpo, NULL, &pd, MQTYPE_NULL, 0, NULL);
    FAILS(MQRC_BUFFER_ERROR, MQSETMP, hc, handle, &smpo, string("a"), &pd, MQTYPE_STRING, -1, NULL);
    FAILS(MQRC_IMPO_ERROR, MQINQMP, hc, handle, NULL, NULL, NULL, NULL, 0, NULL, NULL);
    FAILS(MQRC_DMPO_ERROR, MQDLTMP, hc, handle, NULL, NULL);
    FAILS(MQRC_MHBO_ERROR, MQMHBUF, hc, handle, NULL, NULL, NULL, 0, NULL, NULL);
    FAILS(MQRC_BMHO_ERROR, MQBUFMH, hc, handle, NULL, NULL, 0, NULL, NULL);
    FAILS(MQRC_HBAG_ERROR, mqCreateBag, 0, NULL);
    MQCMIT(hc, NULL, NULL);
}

CASE(negative_lengths_give_their_reasons)
{
    MQOD od = {MQOD_DEFAULT};
    MQMD *md = new_md(MQFMT_NONE);
    MQGMO *gmo = new_gmo(MQGMO_WAIT);
    MQLONG out, selector = MQIA_Q_TYPE;

    FAILS(MQRC_BUFFER_LENGTH_ERROR, MQPUT, hc, q, md, new_pmo(0), -1, data);
    FAILS(MQRC_BUFFER_LENGTH_ERROR, GET(md, new_gmo(0), -1));
    gmo->WaitInterval = -2;
    FAILS(MQRC_WAIT_INTERVAL_ERROR, GET(md, gmo, 1));
    FAILS(MQRC_SELECTOR_COUNT_ERROR, MQINQ, hc, q, -1, &selector, 1, &out, 0, NULL);
    FAILS(MQRC_SELECTOR_LIMIT_EXCEEDED, MQINQ, hc, q, 257, &selector, 1, &out, 0, NULL);
    FAILS(MQRC_INT_ATTR_COUNT_ERROR, MQINQ, hc, q, 1, &selector, -1, &out, 0, NULL);
    FAILS(MQRC_CHAR_ATTR_LENGTH_ERROR, MQINQ, hc, q, 1, &selector, 1, &out, -1, data);
    FAILS(MQRC_SOURCE_LENGTH_ERROR, MQXCNVC, hc, 0, 1208, -1, data, 500, 1, data, &out);
    od.Version = MQOD_VERSION_4;
    od.SelectionString = *string("a = 1");
    od.SelectionString.VSLength = -2;
    FAILS(MQRC_SELECTION_STRING_ERROR, MQOPEN, hc, &od, MQOO_BROWSE, &out);
    od.RecsPresent = -1;
    FAILS(MQRC_RECS_PRESENT_ERROR, MQOPEN, hc, &od, MQOO_OUTPUT, &out);
}

CASE(a_wrong_struc_id_or_version_is_refused)
{
    MQMD *md = new_md(MQFMT_NONE);
    MQOD od = {MQOD_DEFAULT};
    MQHOBJ out;

    FAILS(MQRC_PMO_ERROR, MQPUT, hc, q, md, new_gmo(0), 0, NULL);
    FAILS(MQRC_GMO_ERROR, GET(md, new_pmo(0), 0));
    FAILS(MQRC_MD_ERROR, MQPUT, hc, q, &od, new_pmo(0), 0, NULL);
    const MQLONG versions[] = {0, -1, 5};
    for (int i = 0; i < 3; i++) {
        md->Version = od.Version = versions[i];
        FAILS(MQRC_MD_ERROR, MQPUT, hc, q, md, new_pmo(0), 0, NULL);
        FAILS(MQRC_OD_ERROR, MQOPEN, hc, &od, MQOO_OUTPUT, &out);
    }
}

CASE(stale_handles_find_nothing)
{
    MQDMHO dmho = {MQDMHO_DEFAULT};
    MQHMSG handle = new_handle(), stale_handle = handle;
    MQHOBJ stale_queue = q;
    MQHCONN stale_connection = hc;

    OK(MQDLTMH, hc, &handle, &dmho);
    CHECK(handle == MQHM_UNUSABLE_HMSG);
    handle = new_handle();
    FAILS(MQRC_HMSG_ERROR, MQDLTMH, hc, &stale_handle, &dmho);
    OK(MQCLOSE, hc, &q, MQCO_NONE);
    CHECK(q == MQHO_UNUSABLE_HOBJ);
    open_queue(hc, "Q", ANY_USE);
    FAILS(MQRC_HOBJ_ERROR, MQPUT, hc, stale_queue, new_md(MQFMT_NONE), new_pmo(0), 0, NULL);
    OK(MQDISC, &hc);
    CHECK(hc == MQHC_UNUSABLE_HCONN);
    hc = connect_with(MQCNO_NONE);
    FAILS(MQRC_HCONN_ERROR, MQCMIT, stale_connection);
    FAILS(MQRC_HMSG_ERROR, MQDLTMH, hc, &handle, &dmho);
}

/* A copy of a structure's first bytes, against a page that cannot be touched. */
static void *at_edge(const void *structure, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - size, structure, size);
}

CASE(nothing_past_a_versions_last_field_is_touched)
{
    const size_t cno_ends[] = {12, 24, 152, 164, 200, 224, 256, 272}, od_ends[] = {168, 208, 344, 420},
                 md_ends[] = {324, 364}, pmo_ends[] = {128, 160, 184}, gmo_ends[] = {72, 80, 100, 112};
    for (int i = 0; i < 8; i++) {
        MQCNO cno = {MQCNO_DEFAULT};
        MQOD od = {MQOD_DEFAULT};
        MQMD md = {MQMD_DEFAULT};
        MQPMO pmo = {MQPMO_DEFAULT};
        MQGMO gmo = {MQGMO_DEFAULT};
        cno.Version = i + 1;
        od.Version = gmo.Version = i % 4 + 1;
        md.Version = i % 2 + 1;
        pmo.Version = i % 3 + 1;
        SET(od.ObjectName, "Q");

        OK(MQCONNX, at_edge("QM", 3), at_edge(&cno, cno_ends[i]), &hc);
        OK(MQOPEN, hc, at_edge(&od, od_ends[i % 4]), ANY_USE, &q);
        OK(MQPUT, hc, q, at_edge(&md, md_ends[i % 2]), at_edge(&pmo, pmo_ends[i % 3]), 3, at_edge("abc", 3));
        MQMD *got = at_edge(&md, md_ends[i % 2]);
        OK(MQGET, hc, q, got, at_edge(&gmo, gmo_ends[i % 4]), 3, at_edge("   ", 3), &length);
        CHECK(length == 3 && got->Version == md.Version);
        OK(MQDISC, &hc);
    }
}
