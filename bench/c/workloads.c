/* The workloads that go through the C library. Usage: PROGRAM WORKLOAD QMGR COUNT.
 * It prints the rate per second, and only if every message arrives once. */
#include <cmqc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BODY_BYTES 2048
#define PAIRS_MAX 16
#define PIPELINE_DEPTH_MAX 4000
#define COUNT_MAX 10000000

#define CALL(verb, ...) \
    do { \
        MQLONG completion, reason; \
        verb(__VA_ARGS__, &completion, &reason); \
        require(reason == MQRC_NONE, #verb); \
    } while (0)

typedef struct {
    MQHCONN connection;
    MQHOBJ output, input;
} End;

typedef struct {
    const char *name;
    /* Of a producer and a consumer. With none, a lone producer is timed, and the queue is emptied after. */
    long pairs;
    /* Messages to a commit, or 0 for no syncpoint. */
    long batch;
    MQLONG persistence, put_options, input_options;
    int is_round_trip;
} Workload;

static const Workload WORKLOADS[] = {
    {"W1", 0, 0, MQPER_PERSISTENT, 0, 0, 0},
    {"W2", PAIRS_MAX, 1, MQPER_PERSISTENT, MQPMO_ASYNC_RESPONSE, 0, 0},
    {"W3", 1, 100, MQPER_PERSISTENT, MQPMO_ASYNC_RESPONSE, MQOO_READ_AHEAD, 0},
    {"W4", 1, 0, MQPER_NOT_PERSISTENT, MQPMO_ASYNC_RESPONSE, MQOO_READ_AHEAD, 0},
    {"W5p", 1, 1, MQPER_PERSISTENT, MQPMO_ASYNC_RESPONSE, 0, 1},
    {"W5n", 1, 0, MQPER_NOT_PERSISTENT, 0, 0, 1},
};

static Workload workload;
static char *qmgr;
/* How many messages each producer puts, and each consumer gets. */
static long share;
static atomic_long next_number, arrivals;
static atomic_bool arrived[COUNT_MAX];

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

static End connect_to(const char *output, const char *input)
{
    End end;
    MQOD od = {MQOD_DEFAULT};
    CALL(MQCONN, qmgr, &end.connection);
    snprintf(od.ObjectName, sizeof od.ObjectName, "%s", output);
    CALL(MQOPEN, end.connection, &od, MQOO_OUTPUT, &end.output);
    snprintf(od.ObjectName, sizeof od.ObjectName, "%s", input);
    CALL(MQOPEN, end.connection, &od, MQOO_INPUT_SHARED | workload.input_options, &end.input);
    return end;
}

static void put(End end, long number)
{
    MQMD md = {MQMD_DEFAULT};
    MQPMO pmo = {MQPMO_DEFAULT};
    long body[BODY_BYTES / sizeof(long)] = {number};
    md.Persistence = workload.persistence;
    pmo.Options = workload.put_options | (workload.batch ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT);
    CALL(MQPUT, end.connection, end.output, &md, &pmo, BODY_BYTES, body);
}

static long get(End end)
{
    MQMD md = {MQMD_DEFAULT};
    MQGMO gmo = {MQGMO_DEFAULT};
    MQLONG length;
    long body[BODY_BYTES / sizeof(long)];
    gmo.Options = MQGMO_WAIT | (workload.batch ? MQGMO_SYNCPOINT : MQGMO_NO_SYNCPOINT);
    gmo.WaitInterval = 30000;
    CALL(MQGET, end.connection, end.input, &md, &gmo, BODY_BYTES, body, &length);
    require(length == BODY_BYTES && body[0] >= 0 && body[0] < next_number, "the check of a body");
    return body[0];
}

static void commit_batch(End end, long done)
{
    if (workload.batch && done % workload.batch == 0) {
        CALL(MQCMIT, end.connection);
    }
}

static void *produce(void *unused)
{
    End end = connect_to("Q", "REPLIES");
    for (long done = 1; done <= share; done++) {
        long number = next_number++;
        put(end, number);
        commit_batch(end, done);
        if (workload.is_round_trip) {
            require(get(end) == number, "the check of a reply");
            commit_batch(end, done);
        }
        while (workload.persistence == MQPER_NOT_PERSISTENT && number - arrivals >= PIPELINE_DEPTH_MAX) {
            usleep(200);
        }
    }
    CALL(MQDISC, &end.connection);
    return unused;
}

static void *consume(void *unused)
{
    End end = connect_to("REPLIES", "Q");
    for (long done = 1; done <= share; done++) {
        long number = get(end);
        require(!atomic_exchange(&arrived[number], 1), "the check that no message comes twice");
        arrivals++;
        if (workload.is_round_trip) {
            put(end, number);
        }
        commit_batch(end, done);
    }
    CALL(MQDISC, &end.connection);
    return unused;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 4 && i < sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
        workload = strcmp(WORKLOADS[i].name, argv[1]) == 0 ? WORKLOADS[i] : workload;
    }
    require(workload.name != NULL, "reading the arguments");
    const long producers = workload.pairs ? workload.pairs : 1, thread_count = producers + workload.pairs;
    qmgr = argv[2];
    share = strtol(argv[3], NULL, 10) / producers;
    require(share > 0 && share <= COUNT_MAX / producers, "reading the count");

    pthread_t threads[2 * PAIRS_MAX];
    double start = seconds();
    for (long i = 0; i < thread_count; i++) {
        require(pthread_create(&threads[i], NULL, i < producers ? produce : consume, NULL) == 0, "a thread");
    }
    for (long i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
    }
    double rate = (double)(share * producers) / (seconds() - start);
    if (!workload.pairs) {
        consume(NULL);
    }
    printf("%.0f\n", rate);
    return 0;
}
