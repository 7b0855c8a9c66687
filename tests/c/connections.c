/* Connecting, threads, forks and units of work. */
#include "check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void on_another_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void *finds_no_connection(void *connection)
{
    FAILS(MQRC_HCONN_ERROR, MQCMIT, *(MQHCONN *)connection);
    return NULL;
}

CASE(an_unshared_connection_is_its_threads_alone)
{
    MQHCONN first, second;
    FAILS(MQRC_Q_MGR_NAME_ERROR, MQCONN, "NOWHERE", &first);
    CHECK(first == MQHC_UNUSABLE_HCONN);
    OK(MQCONN, "QM", &first);
    WARNS(MQRC_ALREADY_CONNECTED, MQCONN, "QM", &second);
    CHECK(first == second);
    on_another_thread(finds_no_connection, &first);
    OK(MQDISC, &first);
    OK(MQCONN, "QM", &first);
}

static void *gets_and_ends(void *unused)
{
    MQHCONN own = connect_with(MQCNO_NONE);
    MQHOBJ queue = open_queue(own, "Q", ANY_USE);
    OK(MQGET, own, queue, new_md(MQFMT_NONE), new_gmo(MQGMO_SYNCPOINT), 9, data, &length);
    return unused;
}

CASE(a_thread_that_ends_backs_out_its_connection)
{
    MQMD *md = new_md(MQFMT_NONE);
    put_text("again");
    on_another_thread(gets_and_ends, NULL);
    OK(GET(md, new_gmo(MQGMO_WAIT), 9));
    CHECK(md->BackoutCount == 1);
}

static void *puts_many(void *unused)
{
    for (int i = 0; i < 200; i++) {
        OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_SYNCPOINT), 1, "x");
    }
    return unused;
}

CASE(threads_take_turns_at_a_blocking_connection)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&threads[i], NULL, puts_many, NULL) == 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    CHECK(depth(q) == 800);
    OK(MQBACK, hc);
    CHECK(depth(q) == 0);
}

static void *waits_for_a_message(void *connection)
{
    MQLONG cc, rc;
    do {
        MQGET(*(MQHCONN *)connection, q, new_md(MQFMT_NONE), new_gmo(MQGMO_WAIT), 9, data, &length, &cc, &rc);
    } while (rc == MQRC_CALL_IN_PROGRESS);
    CHECK(rc == MQRC_NONE);
    return NULL;
}

CASE(a_busy_connection_that_does_not_block_says_so)
{
    MQHCONN shared = connect_with(MQCNO_HANDLE_SHARE_NO_BLOCK);
    MQHOBJ output = q;
    MQLONG cc, rc;
    pthread_t thread;
    q = open_queue(shared, "Q", ANY_USE);
    CHECK(pthread_create(&thread, NULL, waits_for_a_message, &shared) == 0);
    do {
        MQCMIT(shared, &cc, &rc);
    } while (rc == MQRC_NONE);
    CHECK(rc == MQRC_CALL_IN_PROGRESS);
    OK(MQPUT, hc, output, new_md(MQFMT_NONE), new_pmo(0), 0, NULL);
    pthread_join(thread, NULL);
}

CASE(a_forked_child_cannot_commit_its_parents_work)
{
    int status;
    OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_SYNCPOINT), 0, NULL);
    if (fork() == 0) {
        FAILS(MQRC_HCONN_ERROR, MQDISC, &hc);
        hc = connect_with(MQCNO_NONE);
        OK(MQDISC, &hc);
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    OK(MQBACK, hc);
    CHECK(depth(q) == 0);
}

CASE(mqbegin_has_no_other_participants_and_mqdisc_commits)
{
    MQBO bo = {MQBO_DEFAULT};
    WARNS(MQRC_NO_EXTERNAL_PARTICIPANTS, MQBEGIN, hc, &bo);
    OK(MQCMIT, hc);
    OK(MQPUT, hc, q, new_md(MQFMT_NONE), new_pmo(MQPMO_SYNCPOINT), 0, NULL);
    FAILS(MQRC_UOW_IN_PROGRESS, MQBEGIN, hc, NULL);
    OK(MQDISC, &hc);
    hc = connect_with(MQCNO_NONE);
    q = open_queue(hc, "Q", ANY_USE);
    OK(GET(new_md(MQFMT_NONE), new_gmo(0), 0));
}

CASE(a_broken_connection_can_be_replaced)
{
    MQHCONN own = connect_with(MQCNO_NONE);
    MQLONG cc, rc;
    weir("stop QM");
    MQCMIT(own, &cc, &rc);
    CHECK(rc == MQRC_CONNECTION_BROKEN || rc == MQRC_Q_MGR_STOPPING);
    FAILS(MQRC_CONNECTION_BROKEN, MQCMIT, own);
    FAILS(MQRC_Q_MGR_NOT_AVAILABLE, MQCONN, "QM", &own);
    weir("start QM");
    OK(MQCONN, "QM", &own);
    OK(MQCMIT, own);
}
