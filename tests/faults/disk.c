/* Preloaded into the program, this stands between it and its files. It fails a chosen call, and it notes what
 * each call changes, so that disk.rs can take back whatever was not synced. Its own calls go straight to the
 * kernel.
 *
 * WEIR_TEST_DISK names a folder:
 *   fault       a link whose text is "ERRNO SKIPPED PATTERN". Of the calls whose "CALL THREAD PATH" matches,
 *               the one after those skipped fails, and the link goes. ERRNO 0 kills the process instead.
 *   journal-N   one process's notes
 *   kept-INODE  a hard link, which keeps a removed file and its number
 */

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* Their fields are described in journal.rs. */
enum kind { WRITTEN, SYNCED, MOVED };

enum { SYNC_MICROS = 300 };

static const char *folder;
static long journal;
static uint64_t note_count;
/* Held from a note to its call, so that the two are in the same order. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static long open_directly(const char *path, int flags, int mode)
{
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

__attribute__((constructor)) static void begin(void)
{
    struct timespec now;
    char path[PATH_MAX];
    folder = getenv("WEIR_TEST_DISK");
    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(path, sizeof path, "%s/journal-%012ld%09ld", folder, now.tv_sec, now.tv_nsec);
    journal = open_directly(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static void note(enum kind kind, const uint64_t fields[4], void *bytes, size_t length)
{
    uint64_t header[] = {kind, fields[0], fields[1], fields[2], fields[3], length};
    struct iovec parts[] = {{header, sizeof header}, {bytes, length}};
    if (syscall(SYS_writev, journal, parts, 2) < 0)
        abort();
    note_count++;
}

static void keep(const char *path, ino_t inode)
{
    char kept[PATH_MAX];
    snprintf(kept, sizeof kept, "%s/kept-%lu", folder, inode);
    syscall(SYS_linkat, AT_FDCWD, path, AT_FDCWD, kept, AT_SYMLINK_FOLLOW);
}

/* Sets errno if it does. */
static int fails(const char *call, const char *path)
{
    static _Atomic long matches;
    char link[PATH_MAX], fault[256] = "", thread[16] = "", subject[PATH_MAX + 32], *pattern;
    snprintf(link, sizeof link, "%s/fault", folder);
    if (readlink(link, fault, sizeof fault - 1) < 0)
        return 0;
    long error = strtol(fault, &pattern, 10), skipped = strtol(pattern, &pattern, 10);
    prctl(PR_GET_NAME, thread);
    snprintf(subject, sizeof subject, "%s %s %s", call, thread, path);
    if (fnmatch(pattern + 1, subject, 0) != 0 || matches++ != skipped)
        return 0;
    syscall(SYS_unlinkat, AT_FDCWD, link, 0);
    if (error == 0)
        raise(SIGKILL);
    errno = (int)error;
    return 1;
}

struct file {
    struct stat status;
    char link[32];
    char path[PATH_MAX];
};

/* Whether the descriptor is of a file or a folder. */
static int find(int descriptor, struct file *file)
{
    if (fstat(descriptor, &file->status) < 0 ||
        !(S_ISREG(file->status.st_mode) || S_ISDIR(file->status.st_mode)))
        return 0;
    snprintf(file->link, sizeof file->link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(file->link, file->path, sizeof file->path - 1);
    file->path[length < 0 ? 0 : length] = 0;
    return 1;
}

static void note_write(const char *path, off_t offset, off_t length)
{
    struct stat status;
    char *old = malloc(length + 1);
    long reader = open_directly(path, O_RDONLY | O_CLOEXEC, 0);
    long old_length = syscall(SYS_pread64, reader, old, length, offset);
    if (old_length < 0 || fstat((int)reader, &status) < 0)
        abort();
    close((int)reader);
    keep(path, status.st_ino);
    note(WRITTEN, (uint64_t[]){status.st_ino, offset, length, status.st_size}, old, old_length);
    free(old);
}

static void note_truncation(const char *path, off_t length)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        note_write(path, length, status.st_size > length ? status.st_size - length : 0);
}

/* 0 if there is none. */
static ino_t kept_inode(const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) < 0)
        return 0;
    keep(path, status.st_ino);
    return status.st_ino;
}

/* Also appends the path's last part, and a NUL, to `names`. */
static ino_t parent_inode(const char *path, char **names)
{
    char copy[PATH_MAX];
    struct stat status;
    snprintf(copy, sizeof copy, "%s", path ? path : "");
    *names = stpcpy(*names, basename(copy)) + 1;
    return path && stat(dirname(copy), &status) == 0 ? status.st_ino : 0;
}

/* With no `from` it is a creation, and with no `to` a removal. */
static void note_move(const char *from, const char *to)
{
    char names[2 * PATH_MAX], *end = names;
    ino_t from_parent = parent_inode(from, &end), to_parent = parent_inode(to, &end);
    ino_t moved = kept_inode(from), replaced = kept_inode(to);
    if (from ? moved : !replaced)
        note(MOVED, (uint64_t[]){from_parent, to_parent, moved, replaced}, names, end - names);
}

static int begin_change(const char *call, const char *path)
{
    return !fails(call, path) && pthread_mutex_lock(&turn) == 0;
}

static long end_change(long result)
{
    pthread_mutex_unlock(&turn);
    return result;
}

ssize_t write(int descriptor, const void *bytes, size_t length)
{
    struct file file;
    if (!find(descriptor, &file))
        return syscall(SYS_write, descriptor, bytes, length);
    if (!begin_change("write", file.path))
        return -1;
    int whence = fcntl(descriptor, F_GETFL) & O_APPEND ? SEEK_END : SEEK_CUR;
    note_write(file.link, lseek(descriptor, 0, whence), (off_t)length);
    return end_change(syscall(SYS_write, descriptor, bytes, length));
}

ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    struct file file;
    if (!find(descriptor, &file) || !begin_change("write", file.path))
        return -1;
    note_write(file.link, offset, (off_t)length);
    return end_change(syscall(SYS_pwrite64, descriptor, bytes, length, offset));
}

ssize_t pread(int descriptor, void *bytes, size_t length, off_t offset)
{
    struct file file;
    if (find(descriptor, &file) && fails("read", file.path))
        return -1;
    return syscall(SYS_pread64, descriptor, bytes, length, offset);
}

int ftruncate(int descriptor, off_t length)
{
    struct file file;
    if (!find(descriptor, &file) || !begin_change("truncate", file.path))
        return -1;
    note_truncation(file.link, length);
    return (int)end_change(syscall(SYS_ftruncate, descriptor, length));
}

/* The real disk is never cut, so it need not be synced. What is written meanwhile is not covered. */
int fsync(int descriptor)
{
    struct file file;
    if (!find(descriptor, &file) || !begin_change("sync", file.path))
        return -1;
    uint64_t covered = end_change((long)note_count);
    usleep(SYNC_MICROS);
    pthread_mutex_lock(&turn);
    note(SYNCED, (uint64_t[]){file.status.st_ino, covered, 0, 0}, NULL, 0);
    return (int)end_change(0);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (!begin_change(flags & O_CREAT ? "create" : "open", path))
        return -1;
    if (flags & O_TRUNC)
        note_truncation(path, 0);
    if (flags & O_CREAT)
        note_move(NULL, path);
    return (int)end_change(open_directly(path, flags, mode));
}

int mkdir(const char *path, mode_t mode)
{
    if (!begin_change("create", path))
        return -1;
    note_move(NULL, path);
    return (int)end_change(syscall(SYS_mkdirat, AT_FDCWD, path, mode));
}

int rename(const char *from, const char *to)
{
    if (!begin_change("rename", to))
        return -1;
    note_move(from, to);
    return (int)end_change(syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0));
}

int unlink(const char *path)
{
    if (!begin_change("remove", path))
        return -1;
    note_move(path, NULL);
    return (int)end_change(syscall(SYS_unlinkat, AT_FDCWD, path, 0));
}

int fdatasync(int) __attribute__((alias("fsync")));
int ftruncate64(int, off64_t) __attribute__((alias("ftruncate")));
int open64(const char *, int, ...) __attribute__((alias("open")));
ssize_t pread64(int, void *, size_t, off64_t) __attribute__((alias("pread")));
ssize_t pwrite64(int, const void *, size_t, off64_t) __attribute__((alias("pwrite")));
