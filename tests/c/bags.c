/* The administration interface. */
#include "check.h"

static MQHBAG new_bag(MQLONG options)
{
    MQHBAG bag;
    OK(mqCreateBag, options, &bag);
    return bag;
}

static MQLONG integer(MQHBAG bag, MQLONG selector, MQLONG index)
{
    MQLONG value;
    OK(mqInquireInteger, bag, selector, index, &value);
    return value;
}

static MQLONG count(MQHBAG bag, MQLONG selector)
{
    MQLONG value;
    OK(mqCountItems, bag, selector, &value);
    return value;
}

CASE(items_are_found_by_selector_and_index)
{
    MQHBAG bag = new_bag(MQCBO_USER_BAG), stale = bag;
    MQLONG selector, type;
    OK(mqAddInteger, bag, 1, 10);
    OK(mqAddString, bag, 2, MQBL_NULL_TERMINATED, "text");
    OK(mqAddInteger, bag, 1, 11);
    FAILS(MQRC_INCONSISTENT_ITEM_TYPE, mqAddInteger, bag, 2, 0);
    FAILS(MQRC_SELECTOR_NOT_UNIQUE, mqInquireInteger, bag, 1, MQIND_NONE, &length);
    FAILS(MQRC_INDEX_NOT_PRESENT, mqInquireInteger, bag, 1, 2, &length);
    FAILS(MQRC_SELECTOR_NOT_PRESENT, mqInquireInteger, bag, 3, 0, &length);
    FAILS(MQRC_SELECTOR_WRONG_TYPE, mqInquireInteger, bag, 2, 0, &length);
    WARNS(MQRC_STRING_TRUNCATED, mqInquireString, bag, 2, MQIND_NONE, 2, data, &length, NULL);
    OK(mqInquireString, bag, 2, MQIND_NONE, 6, data, &length, NULL);
    CHECK(length == 4 && strcmp(data, "text  ") == 0);
    OK(mqInquireItemInfo, bag, MQSEL_ANY_USER_SELECTOR, 1, &selector, &type);
    CHECK(selector == 2 && type == MQITEM_STRING);
    OK(mqSetInteger, bag, 1, 1, 12);
    OK(mqDeleteItem, bag, 1, 0);
    CHECK(integer(bag, 1, MQIND_NONE) == 12 && count(bag, MQSEL_ALL_USER_SELECTORS) == 2);
    OK(mqTruncateBag, bag, 1);
    CHECK(count(bag, 1) == 0 && integer(bag, MQIASY_TYPE, MQIND_NONE) == MQCFT_USER);
    FAILS(MQRC_SYSTEM_ITEM_NOT_ALTERABLE, mqSetInteger, bag, MQIASY_BAG_OPTIONS, MQIND_NONE, 0);
    FAILS(MQRC_SELECTOR_OUT_OF_RANGE, mqAddInteger, new_bag(MQCBO_ADMIN_BAG), MQCA_Q_NAME, 0);
    OK(mqDeleteBag, &bag);
    FAILS(MQRC_HBAG_ERROR, mqClearBag, stale);

    OK(mqPad, "ab", 6, data);
    CHECK(strcmp(data, "ab    ") == 0);
    OK(mqTrim, 6, data, data);
    CHECK(strcmp(data, "ab") == 0);
}

CASE(a_bag_crosses_a_queue_and_a_buffer)
{
    MQHBAG bag = new_bag(MQCBO_LIST_FORM_ALLOWED), group = new_bag(MQCBO_GROUP_BAG), got = new_bag(0), nested;
    MQLONG comparison;
    MQINT64 large;
    MQCFH cfh;
    OK(mqSetInteger, bag, MQIASY_COMMAND, MQIND_NONE, 99);
    OK(mqAddInteger, bag, 1, 10);
    OK(mqAddInteger, bag, 1, 11);
    OK(mqAddByteString, bag, 2, 3, (PMQBYTE) "a\0b");
    OK(mqAddStringFilter, bag, 3, 2, "A*", MQCFOP_LIKE);
    OK(mqAddInteger64, group, 4, 1L << 40);
    OK(mqAddBag, bag, 5, group);
    FAILS(MQRC_BAG_WRONG_TYPE, mqAddBag, group, 5, group);
    FAILS(MQRC_FORMAT_NOT_SUPPORTED, mqPutBag, hc, q, new_md(MQFMT_STRING), new_pmo(0), bag);
    OK(mqPutBag, hc, q, new_md(MQFMT_PCF), new_pmo(0), bag);
    OK(mqGetBag, hc, q, new_md(MQFMT_NONE), new_gmo(0), got);

    CHECK(integer(got, MQIASY_COMMAND, MQIND_NONE) == 99 && integer(got, 1, 1) == 11);
    OK(mqInquireByteString, got, 2, 0, 3, (PMQBYTE)data, &length);
    STARTS(data, "a\0b");
    OK(mqInquireStringFilter, got, 3, 0, 2, data, &length, NULL, &comparison);
    CHECK(comparison == MQCFOP_LIKE);
    OK(mqInquireBag, got, 5, 0, &nested);
    OK(mqInquireInteger64, nested, 4, 0, &large);
    CHECK(large == 1L << 40);

    FAILS(MQRC_BUFFER_LENGTH_ERROR, mqBagToBuffer, MQHB_NONE, bag, 0, NULL, &length);
    OK(mqBagToBuffer, MQHB_NONE, bag, length, data, &length);
    memcpy(&cfh, data, sizeof cfh);
    CHECK(cfh.Command == 99 && cfh.ParameterCount == 4);
    OK(mqBufferToBag, MQHB_NONE, length, data, got);
    CHECK(count(got, MQSEL_ALL_USER_SELECTORS) == 5);
    FAILS(MQRC_HBAG_ERROR, mqCountItems, nested, 4, &length);
}

CASE(mqexecute_runs_commands_and_nests_their_replies)
{
    MQHBAG command = new_bag(MQCBO_ADMIN_BAG), replies = new_bag(MQCBO_ADMIN_BAG), reply;
    OK(mqAddString, command, MQCA_Q_NAME, MQBL_NULL_TERMINATED, "Q2");
    OK(mqAddInteger, command, MQIA_Q_TYPE, MQQT_LOCAL);
    OK(mqExecute, hc, MQCMD_CREATE_Q, MQHB_NONE, command, replies, MQHO_NONE, MQHO_NONE);
    FAILS(MQRCCF_COMMAND_FAILED, mqExecute, hc, MQCMD_CREATE_Q, MQHB_NONE, command, replies, MQHO_NONE, q);
    OK(mqInquireBag, replies, MQHA_BAG_HANDLE, 0, &reply);
    CHECK(integer(reply, MQIASY_REASON, MQIND_NONE) == MQRCCF_OBJECT_ALREADY_EXISTS);

    put_text("one");
    OK(mqSetString, command, MQCA_Q_NAME, MQIND_NONE, 2, "Q*");
    OK(mqAddInquiry, command, MQIA_CURRENT_Q_DEPTH);
    OK(mqExecute, hc, MQCMD_INQUIRE_Q, MQHB_NONE, command, replies, MQHO_NONE, MQHO_NONE);
    CHECK(count(replies, MQHA_BAG_HANDLE) == 2);
    OK(mqInquireBag, replies, MQHA_BAG_HANDLE, 0, &reply);
    CHECK(integer(reply, MQIA_CURRENT_Q_DEPTH, MQIND_NONE) == 1 && count(reply, MQIA_MAX_Q_DEPTH) == 0);
    FAILS(MQRC_SYSTEM_BAG_NOT_ALTERABLE, mqClearBag, reply);
    FAILS(MQRC_SYSTEM_BAG_NOT_DELETABLE, mqDeleteBag, &reply);
}
