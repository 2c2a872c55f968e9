// The new text goes into a draft beside the file, which is then renamed. A flock on the draft is what other
// argotops wait for: the kernel releases it even if its holder is killed.
#include "backend/live/auth/rewrite.h"

#include "util/text.h"
#include "util/yaml_read.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL "system.posix_acl_access"

constexpr int LOCK_TRIES = 60;
constexpr int LOCK_PAUSE = 50 * G_TIME_SPAN_MILLISECOND;
constexpr int ROOM_TO_GROW = 64 * KIB;

struct Rewrite {
    const char *path;       // behind all symbolic links
    const char *lock_path;  // kubectl does not follow them
    const char *draft_path; // NULL once committed
    int draft;
    bool locked;
};

const char *rewrite_read(Arena *arena, const char *path, GError **error)
{
    struct stat status;
    char *text = NULL;
    gsize size = 0;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > YAML_SIZE_LIMIT))
        fail(error, "%s is not a file that new tokens can be saved in", path);
    else if (g_file_get_contents(path, &text, &size, error))
        arena_own(arena, text, g_free);
    if (!text || strlen(text) == size)
        return text;
    fail(error, "%s is not in UTF-8; run kubectl once", path);
    return NULL;
}

static bool fail_to_save(const Rewrite *rewrite, const char *cause, GError **error)
{
    return fail(error, "new tokens cannot be saved in %s: %s", rewrite->path, cause);
}

static bool take_draft(Rewrite *rewrite)
{
    for (;;) {
        struct stat held, named;
        rewrite->draft = open(rewrite->draft_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (rewrite->draft < 0 || flock(rewrite->draft, LOCK_EX) != 0 || fstat(rewrite->draft, &held) != 0)
            return false;
        // Whoever held it before has renamed or removed it.
        if (lstat(rewrite->draft_path, &named) == 0 && named.st_ino == held.st_ino)
            return true;
        close(rewrite->draft);
    }
}

Rewrite *rewrite_begin(Arena *arena, const char *path, const char *topic, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, topic, -1);
    char *real = realpath(path, NULL);
    Rewrite *rewrite = ARENA_NEW(arena, Rewrite, 1);
    rewrite->path = real ? arena_own(arena, real, free) : path;
    rewrite->lock_path = arena_printf(arena, "%s.lock", path);
    rewrite->draft_path = arena_printf(arena, "%s." PACKAGE_NAME "-%.8s", rewrite->path, digest);
    if (real && take_draft(rewrite))
        return rewrite;
    fail_to_save(rewrite, g_strerror(errno), error);
    return NULL;
}

static bool copy_rights(const Rewrite *rewrite, const struct statx *file)
{
    char acl[4 * KIB];
    const ssize_t size = getxattr(rewrite->path, ACL, acl, sizeof acl);
    // The draft may have inherited one from its folder.
    fremovexattr(rewrite->draft, ACL);
    return fchown(rewrite->draft, file->stx_uid, file->stx_gid) == 0 &&
           fchmod(rewrite->draft, file->stx_mode & ALLPERMS) == 0 &&
           (size < 0 || fsetxattr(rewrite->draft, ACL, acl, (size_t)size, 0) == 0);
}

// NULL if nothing stands in the way.
static const char *make_ready(const Rewrite *rewrite)
{
    struct statx file;
    struct stat draft;
    if (statx(AT_FDCWD, rewrite->path, 0, STATX_BASIC_STATS, &file) != 0 ||
        fstat(rewrite->draft, &draft) != 0)
        return g_strerror(errno);
    if (!(file.stx_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(rewrite->path, W_OK) != 0)
        return "it is read-only";
    if (file.stx_nlink > 1 || file.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return "it has a hard link or is a mount point; run kubectl once";
    if (draft.st_nlink > 1 || (draft.st_uid != geteuid() && draft.st_uid != file.stx_uid))
        return "somebody else's file has the name of its draft";
    if (!copy_rights(rewrite, &file))
        return g_strerror(errno);
    const int problem = posix_fallocate(rewrite->draft, 0, (off_t)file.stx_size + ROOM_TO_GROW);
    return problem ? g_strerror(problem) : NULL;
}

bool rewrite_prepare(Rewrite *rewrite, GError **error)
{
    const char *problem = make_ready(rewrite);
    if (problem)
        return fail_to_save(rewrite, problem, error);
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (!g_file_test(rewrite->lock_path, G_FILE_TEST_EXISTS))
            return true;
        g_usleep(LOCK_PAUSE);
    }
    return fail(error, "%s is in the way; remove it if no kubectl is running", rewrite->lock_path);
}

void rewrite_lock(Rewrite *rewrite)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        const int lock = open(rewrite->lock_path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0);
        rewrite->locked = lock >= 0;
        if (rewrite->locked)
            close(lock);
        if (rewrite->locked || errno != EEXIST)
            return;
        g_usleep(LOCK_PAUSE);
    }
}

void rewrite_unlock(Rewrite *rewrite)
{
    if (rewrite->locked)
        unlink(rewrite->lock_path);
    rewrite->locked = false;
}

bool rewrite_commit(Rewrite *rewrite, const char *text, GError **error)
{
    const ssize_t size = (ssize_t)strlen(text);
    errno = ENOSPC; // what a short write means
    if (pwrite(rewrite->draft, text, (size_t)size, 0) != size || ftruncate(rewrite->draft, size) != 0 ||
        fsync(rewrite->draft) != 0 || rename(rewrite->draft_path, rewrite->path) != 0)
        return fail_to_save(rewrite, g_strerror(errno), error);
    rewrite->draft_path = NULL;
    return true;
}

void rewrite_end(Rewrite *rewrite)
{
    if (rewrite->draft_path)
        unlink(rewrite->draft_path);
    close(rewrite->draft);
}
