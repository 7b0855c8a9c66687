/* What every case uses. A case starts connected to QM, with its empty queue Q open. */
#ifndef CHECK_H
#define CHECK_H

#include <cmqbc.h>
#include <cmqc.h>
#include <cmqcfc.h>
#include <cmqxc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) void name(void)
#define PATIENCE 30000
#define ANY_USE (MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET)

#define SET(field, text) snprintf(field, sizeof(field), "%s", text)
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define STARTS(bytes, literal) CHECK(memcmp(bytes, literal, sizeof(literal) - 1) == 0)

/* Makes a call, adding its last two arguments, and checks how it ended. */
#define ENDS(completion, reason, verb, ...) \
    do { \
        MQLONG cc_ = -1, rc_ = -1; \
        verb(__VA_ARGS__, &cc_, &rc_); \
        check_codes(cc_, rc_, completion, reason, __FILE__, __LINE__); \
    } while (0)
#define OK(...) ENDS(MQCC_OK, MQRC_NONE, __VA_ARGS__)
#define WARNS(...) ENDS(MQCC_WARNING, __VA_ARGS__)
#define FAILS(...) ENDS(MQCC_FAILED, __VA_ARGS__)

/* The arguments of an MQGET into `data` and `length`. */
#define GET(md, gmo, size) MQGET, hc, q, md, gmo, size, data, &length

extern MQHCONN hc;
extern MQHOBJ q;
extern char data[4096];
extern MQLONG length;

_Noreturn void fail(const char *file, int line, const char *text);
void check_codes(MQLONG cc, MQLONG rc, MQLONG completion, MQLONG reason, const char *file, int line);

/* Runs the weir program with these arguments. */
void weir(const char *arguments);
void mqsc(const char *command);
MQHCONN connect_with(MQLONG options);
MQHOBJ open_queue(MQHCONN connection, const char *name, MQLONG options);
MQLONG depth(MQHOBJ queue);

/* The newest version of each, with these options. */
MQMD *new_md(const char *format);
MQGMO *new_gmo(MQLONG options);
MQPMO *new_pmo(MQLONG options);
MQCHARV *string(const char *text);

void put(MQMD *md, const void *bytes, size_t size);
void put_text(const char *text);
MQHMSG new_handle(void);
void set_text(MQHMSG handle, const char *name, const char *value);
int has_text(MQHMSG handle, const char *name, const char *value);

#endif
