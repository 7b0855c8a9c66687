/* Runs the case that its argument names. */
#include "check.h"

#include <cmqstrc.h>
#include <dlfcn.h>
#include <unistd.h>

MQHCONN hc;
MQHOBJ q;
char data[4096];
MQLONG length;

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    void (*run)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, argv[1]);
    CHECK(run);
    alarm(2 * PATIENCE / 1000);
    hc = connect_with(MQCNO_HANDLE_SHARE_BLOCK);
    q = open_queue(hc, "Q", ANY_USE);
    run();
    return 0;
}

void fail(const char *file, int line, const char *text)
{
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, text);
    _exit(1);
}

void check_codes(MQLONG cc, MQLONG rc, MQLONG completion, MQLONG reason, const char *file, int line)
{
    char text[200];
    snprintf(text, sizeof text, "%s %s, but %s %d %s", MQCC_STR(completion), MQRC_STR(reason), MQCC_STR(cc),
             rc, MQRC_STR(rc));
    if (cc != completion || rc != reason) {
        fail(file, line, text);
    }
}

void weir(const char *arguments)
{
    char line[1000];
    snprintf(line, sizeof line, "\"$WEIR\" %s", arguments);
    CHECK(system(line) == 0); /* NOLINT(bugprone-command-processor): the cases write every word */
}

void mqsc(const char *command)
{
    char arguments[900];
    snprintf(arguments, sizeof arguments, "mqsc QM \"%s\"", command);
    weir(arguments);
}

MQHCONN connect_with(MQLONG options)
{
    MQCNO cno = {MQCNO_DEFAULT};
    MQHCONN connection;
    cno.Options = options;
    OK(MQCONNX, "QM", &cno, &connection);
    return connection;
}

MQHOBJ open_queue(MQHCONN connection, const char *name, MQLONG options)
{
    MQOD od = {MQOD_DEFAULT};
    MQHOBJ queue;
    SET(od.ObjectName, name);
    OK(MQOPEN, connection, &od, options, &queue);
    return queue;
}

MQLONG depth(MQHOBJ queue)
{
    MQLONG selector = MQIA_CURRENT_Q_DEPTH, value;
    OK(MQINQ, hc, queue, 1, &selector, 1, &value, 0, NULL);
    return value;
}

/* A copy that lasts as long as the case. */
static void *keep(const void *structure, size_t size)
{
    void *copy = malloc(size);
    CHECK(copy);
    return memcpy(copy, structure, size);
}

MQMD *new_md(const char *format)
{
    MQMD md = {MQMD_DEFAULT};
    md.Version = MQMD_CURRENT_VERSION;
    memcpy(md.Format, format, sizeof md.Format);
    return keep(&md, sizeof md);
}

MQGMO *new_gmo(MQLONG options)
{
    MQGMO gmo = {MQGMO_DEFAULT};
    gmo.Version = MQGMO_CURRENT_VERSION;
    gmo.Options = options;
    gmo.WaitInterval = PATIENCE;
    return keep(&gmo, sizeof gmo);
}

MQPMO *new_pmo(MQLONG options)
{
    MQPMO pmo = {MQPMO_DEFAULT};
    pmo.Version = MQPMO_CURRENT_VERSION;
    pmo.Options = options;
    return keep(&pmo, sizeof pmo);
}

MQCHARV *string(const char *text)
{
    MQCHARV own = {(MQPTR)text, 0, 0, MQVS_NULL_TERMINATED, MQCCSI_APPL};
    return keep(&own, sizeof own);
}

void put(MQMD *md, const void *bytes, size_t size)
{
    OK(MQPUT, hc, q, md, new_pmo(0), (MQLONG)size, (PMQVOID)bytes);
}

void put_text(const char *text)
{
    put(new_md(MQFMT_STRING), text, strlen(text));
}

MQHMSG new_handle(void)
{
    MQCMHO cmho = {MQCMHO_DEFAULT};
    MQHMSG handle;
    OK(MQCRTMH, hc, &cmho, &handle);
    return handle;
}

void set_text(MQHMSG handle, const char *name, const char *value)
{
    MQSMPO smpo = {MQSMPO_DEFAULT};
    MQPD pd = {MQPD_DEFAULT};
    OK(MQSETMP, hc, handle, &smpo, string(name), &pd, MQTYPE_STRING, MQVL_NULL_TERMINATED, (PMQVOID)value);
}

/* Whether the property, as a string, is `value`. An absent one is NULL. */
int has_text(MQHMSG handle, const char *name, const char *value)
{
    MQIMPO impo = {MQIMPO_DEFAULT};
    MQPD pd;
    MQLONG type = MQTYPE_STRING, size, cc, rc;
    char own[100] = "";
    impo.Options = MQIMPO_CONVERT_TYPE;
    MQINQMP(hc, handle, &impo, string(name), &pd, &type, sizeof own - 1, own, &size, &cc, &rc);
    return value ? rc == MQRC_NONE && strcmp(own, value) == 0 : rc == MQRC_PROPERTY_NOT_AVAILABLE;
}
