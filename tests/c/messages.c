/* Opening, putting, getting, inquiring and subscribing. */
#include "check.h"

CASE(m20_a_get_matches_the_ids_that_it_last_wrote)
{
    MQMD *md = new_md(MQFMT_NONE);
    MQGMO *gmo = new_gmo(0);
    put_text("one");
    put_text("two");
    OK(GET(md, gmo, 9));
    FAILS(MQRC_NO_MSG_AVAILABLE, GET(md, gmo, 9));
    gmo->MatchOptions = MQMO_NONE;
    gmo->Version = MQGMO_VERSION_1;
    FAILS(MQRC_NO_MSG_AVAILABLE, GET(md, gmo, 9));
    gmo->Version = MQGMO_VERSION_2;
    OK(GET(md, gmo, 9));
    STARTS(data, "two");
    STARTS(gmo->ResolvedQName, "Q ");
}

CASE(m21_a_token_picks_the_browsed_message)
{
    MQGMO *gmo = new_gmo(MQGMO_BROWSE_NEXT);
    put_text("one");
    put_text("two");
    OK(GET(new_md(MQFMT_NONE), gmo, 9));
    OK(GET(new_md(MQFMT_NONE), gmo, 9));
    gmo->Options = MQGMO_NONE;
    gmo->MatchOptions = MQMO_MATCH_MSG_TOKEN;
    OK(GET(new_md(MQFMT_NONE), gmo, 9));
    STARTS(data, "two");
}

CASE(m24_a_message_that_does_not_fit_stays)
{
    MQMD *md = new_md(MQFMT_NONE);
    MQGMO *gmo = new_gmo(MQGMO_BROWSE_NEXT);
    put_text("abcdefgh");
    WARNS(MQRC_TRUNCATED_MSG_FAILED, GET(md, gmo, 3));
    CHECK(length == 8 && gmo->ReturnedLength == 3 && strcmp(data, "abc") == 0);
    STARTS(md->Format, MQFMT_STRING);
    OK(GET(md, gmo, 8));
    WARNS(MQRC_TRUNCATED_MSG_FAILED, MQGET, hc, q, md, new_gmo(0), 0, NULL, &length);
    CHECK(depth(q) == 1);
}

CASE(m25_an_accepted_truncation_removes_the_message)
{
    put_text("abcdefgh");
    put_text("ijk");
    WARNS(MQRC_TRUNCATED_MSG_ACCEPTED, GET(new_md(MQFMT_NONE), new_gmo(MQGMO_ACCEPT_TRUNCATED_MSG), 3));
    CHECK(length == 8 && strcmp(data, "abc") == 0);
    WARNS(MQRC_TRUNCATED_MSG_ACCEPTED, MQGET, hc, q, new_md(MQFMT_NONE), new_gmo(MQGMO_ACCEPT_TRUNCATED_MSG),
          0, NULL, &length);
    CHECK(length == 3 && depth(q) == 0);
}

CASE(m37_a_group_waits_until_whole_and_an_old_mqmd_gets_an_mqmde)
{
    MQMD *md = new_md(MQFMT_STRING), old = {MQMD_DEFAULT};
    MQGMO *gmo = new_gmo(MQGMO_ALL_MSGS_AVAILABLE);
    MQMDE mde;
    md->MsgFlags = MQMF_MSG_IN_GROUP;
    OK(MQPUT, hc, q, md, new_pmo(MQPMO_LOGICAL_ORDER | MQPMO_NEW_MSG_ID), 3, "one");
    FAILS(MQRC_NO_MSG_AVAILABLE, GET(new_md(MQFMT_NONE), gmo, 99));
    md->MsgFlags = MQMF_LAST_MSG_IN_GROUP;
    OK(MQPUT, hc, q, md, new_pmo(MQPMO_LOGICAL_ORDER | MQPMO_NEW_MSG_ID), 3, "two");
    CHECK(md->MsgSeqNumber == 2);
    OK(GET(new_md(MQFMT_NONE), gmo, 99));
    CHECK(gmo->GroupStatus == MQGS_MSG_IN_GROUP && gmo->SegmentStatus == MQSS_NOT_A_SEGMENT);

    FAILS(MQRC_WRONG_MD_VERSION, GET(&old, new_gmo(MQGMO_LOGICAL_ORDER), 99));
    WARNS(MQRC_TRUNCATED_MSG_FAILED, GET(&old, new_gmo(0), 3));
    OK(GET(&old, new_gmo(0), length));
    memcpy(&mde, data, sizeof mde);
    STARTS(old.Format, MQFMT_MD_EXTENSION);
    CHECK(mde.MsgSeqNumber == 2 && memcmp(mde.GroupId, md->GroupId, sizeof mde.GroupId) == 0);
    STARTS(data + sizeof mde, "two");
}

CASE(a_put_gives_back_ids_and_context_and_leaves_defaults_alone)
{
    MQMD *md = new_md("OWN\0junk");
    MQPMO *pmo = new_pmo(MQPMO_NEW_CORREL_ID);
    MQOD od = {MQOD_DEFAULT};
    mqsc("DEFINE QALIAS(A) TARGET(Q)");
    SET(od.ObjectName, "A");
    OK(MQPUT1, hc, &od, md, pmo, 0, NULL);
    STARTS(md->MsgId, "AMQ QM ");
    STARTS(md->CorrelId, "AMQ QM ");
    STARTS(md->PutApplName, "cases ");
    STARTS(pmo->ResolvedQName, "Q ");
    CHECK(md->Persistence == MQPER_PERSISTENCE_AS_Q_DEF && md->Priority == MQPRI_PRIORITY_AS_Q_DEF);
    OK(GET(md, new_gmo(0), 0));
    STARTS(md->Format, "OWN     ");
}

CASE(a_message_of_100_mb_goes_through)
{
    const MQLONG size = 104857600;
    char *sent = calloc(2, (size_t)size);
    CHECK(sent);
    memset(sent, 'x', (size_t)size);
    mqsc("ALTER QMGR MAXMSGL(104857600)");
    mqsc("ALTER QLOCAL(Q) MAXMSGL(104857600)");
    put(new_md(MQFMT_NONE), sent, (size_t)size);
    OK(MQGET, hc, q, new_md(MQFMT_NONE), new_gmo(0), size, sent + size, &length);
    CHECK(length == size && memcmp(sent, sent + size, (size_t)size) == 0);
    free(sent);
}

CASE(a_model_gives_its_new_queues_name)
{
    MQOD od = {MQOD_DEFAULT};
    SET(od.ObjectName, "SYSTEM.DEFAULT.MODEL.QUEUE");
    SET(od.DynamicQName, "MINE.*");
    OK(MQOPEN, hc, &od, ANY_USE, &q);
    STARTS(od.ObjectName, "MINE.");
    od.ObjectType = MQOT_CHANNEL;
    FAILS(MQRC_OBJECT_TYPE_ERROR, MQOPEN, hc, &od, MQOO_INQUIRE, &q);
}

CASE(mqinq_pads_text_and_mqset_changes_a_queue)
{
    MQLONG selectors[] = {MQCA_Q_NAME, MQIA_INHIBIT_PUT, MQCA_TRIGGER_DATA, MQCA_BASE_Q_NAME},
           value = MQQA_PUT_INHIBITED;
    char trigger[MQ_TRIGGER_DATA_LENGTH] = "wake";
    FAILS(MQRC_CHAR_ATTR_LENGTH_ERROR, MQSET, hc, q, 2, selectors + 1, 1, &value, 4, trigger);
    OK(MQSET, hc, q, 2, selectors + 1, 1, &value, sizeof trigger, trigger);
    value = -1;
    OK(MQINQ, hc, q, 3, selectors, 1, &value, sizeof data, data);
    CHECK(value == MQQA_PUT_INHIBITED && strlen(data) == 48 + 64);
    STARTS(data + 47, " wake ");
    WARNS(MQRC_CHAR_ATTRS_TOO_SHORT, MQINQ, hc, q, 3, selectors, 1, &value, 50, data);
    WARNS(MQRC_INT_ATTR_COUNT_TOO_SMALL, MQINQ, hc, q, 3, selectors, 0, NULL, sizeof data, data);
    WARNS(MQRC_SELECTOR_NOT_FOR_TYPE, MQINQ, hc, q, 1, selectors + 3, 0, NULL, 48, data);
    STARTS(data, "****");
}

CASE(mqstat_counts_asynchronous_puts)
{
    MQSTS sts = {MQSTS_DEFAULT};
    mqsc("ALTER QLOCAL(Q) MAXDEPTH(2)");
    for (int i = 0; i < 3; i++) {
        OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_ASYNC_RESPONSE), 0, NULL);
    }
    OK(MQSTAT, hc, MQSTAT_TYPE_ASYNC_ERROR, &sts);
    CHECK(sts.PutSuccessCount == 2 && sts.PutFailureCount == 1 && sts.Reason == MQRC_Q_FULL);
    STARTS(sts.ObjectName, "Q ");
    OK(MQSTAT, hc, MQSTAT_TYPE_ASYNC_ERROR, &sts);
    CHECK(sts.PutFailureCount == 0 && sts.CompCode == MQCC_OK);
    FAILS(MQRC_STAT_TYPE_ERROR, MQSTAT, hc, 9, &sts);
}

CASE(an_asynchronous_put_needs_no_later_call)
{
    OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_ASYNC_RESPONSE), 0, NULL);
    hc = connect_with(MQCNO_NONE);
    q = open_queue(hc, "Q", ANY_USE);
    OK(GET(new_md(MQFMT_NONE), new_gmo(MQGMO_WAIT), 0));
}

CASE(a_buffer_is_free_once_an_asynchronous_put_returns)
{
    static char large[1 << 20];
    const MQLONG sizes[] = {1, sizeof large};
    for (int i = 0; i < 2; i++) {
        memset(large, 'a', sizeof large);
        OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_ASYNC_RESPONSE | MQPMO_SYNCPOINT), sizes[i],
           large);
        memset(large, 'b', sizeof large);
        OK(MQCMIT, hc);
        OK(MQGET, hc, q, new_md(MQFMT_NONE), new_gmo(0), sizeof large, large, &length);
        CHECK(length == sizes[i] && !memchr(large, 'b', (size_t)length));
    }
}

CASE(a_distribution_list_has_an_outcome_for_each_queue)
{
    MQOR names[3] = {{"Q", ""}, {"NONE", ""}, {"R", ""}};
    MQRR outcomes[3];
    struct {
        MQBYTE24 MsgId, CorrelId;
    } records[3] = {{"", "first"}, {"", "second"}, {"", "third"}};
    MQOD od = {MQOD_DEFAULT};
    MQPMO *pmo = new_pmo(0);
    MQMD *md = new_md(MQFMT_NONE);
    MQHOBJ list;
    mqsc("DEFINE QLOCAL(R)");
    od.Version = MQOD_VERSION_2;
    od.RecsPresent = pmo->RecsPresent = 3;
    od.ObjectRecPtr = names;
    od.ResponseRecPtr = pmo->ResponseRecPtr = outcomes;
    WARNS(MQRC_MULTIPLE_REASONS, MQOPEN, hc, &od, MQOO_OUTPUT, &list);
    CHECK(od.KnownDestCount == 2 && od.InvalidDestCount == 1 &&
          outcomes[1].Reason == MQRC_UNKNOWN_OBJECT_NAME);

    pmo->PutMsgRecFields = MQPMRF_MSG_ID | MQPMRF_CORREL_ID;
    pmo->PutMsgRecPtr = records;
    WARNS(MQRC_MULTIPLE_REASONS, MQPUT, hc, list, new_md(MQFMT_NONE), pmo, 2, "hi");
    CHECK(outcomes[1].Reason == MQRC_OPEN_FAILED && outcomes[2].CompCode == MQCC_OK);
    OK(MQCLOSE, hc, &list, MQCO_NONE);
    q = open_queue(hc, "R", ANY_USE);
    OK(GET(md, new_gmo(0), 2));
    STARTS(md->CorrelId, "third");
    CHECK(memcmp(md->MsgId, records[2].MsgId, sizeof md->MsgId) == 0);

    od.RecsPresent = 1;
    od.ObjectRecPtr = &names[2];
    OK(MQPUT1, hc, &od, new_md(MQFMT_NONE), new_pmo(0), 2, "hi");
    CHECK(depth(q) == 1);
}

CASE(a_subscription_resumes_and_asks_for_what_is_retained)
{
    MQSD sd = {MQSD_DEFAULT};
    MQOD od = {MQOD_DEFAULT};
    MQSRO sro = {MQSRO_DEFAULT};
    MQHOBJ subscription;
    char resolved[4];
    od.Version = MQOD_VERSION_4;
    od.ObjectType = MQOT_TOPIC;
    od.ObjectString = *string("price/tea");
    OK(MQPUT1, hc, &od, new_md(MQFMT_STRING), new_pmo(MQPMO_RETAIN), 2, "42");

    sd.Options = MQSO_CREATE | MQSO_MANAGED | MQSO_DURABLE | MQSO_PUBLICATIONS_ON_REQUEST;
    sd.ObjectString = *string("price/#");
    sd.SubName = *string("prices");
    sd.ResObjectString.VSPtr = resolved;
    sd.ResObjectString.VSBufSize = sizeof resolved;
    OK(MQSUB, hc, &sd, &q, &subscription);
    CHECK(sd.ResObjectString.VSLength == 7);
    STARTS(resolved, "pric");
    OK(MQCLOSE, hc, &subscription, MQCO_KEEP_SUB);

    sd.Options = MQSO_RESUME | MQSO_MANAGED | MQSO_PUBLICATIONS_ON_REQUEST;
    OK(MQSUB, hc, &sd, &q, &subscription);
    CHECK((sd.Options & (MQSO_DURABLE | MQSO_CREATE)) == MQSO_DURABLE);
    OK(MQSUBRQ, hc, subscription, MQSR_ACTION_PUBLICATION, &sro);
    CHECK(sro.NumPubs == 1);
    OK(GET(new_md(MQFMT_NONE), new_gmo(MQGMO_WAIT), 99));
    CHECK(length == 2);
    OK(MQCLOSE, hc, &subscription, MQCO_REMOVE_SUB);
    FAILS(MQRC_NO_SUBSCRIPTION, MQSUB, hc, &sd, &q, &subscription);
}
