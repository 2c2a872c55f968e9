// Keeps the last tree of each path, and tells by the file's status whether it still holds.
#include "backend/live/auth/file_cache.h"

#include "util/yaml_read.h"

#include <sys/stat.h>
#include <time.h>

// File times are coarse: within this many seconds, a second change may get the time of the first.
constexpr int SETTLED_AFTER = 2;

typedef struct {
    Arena *arena;
    const cJSON *root;
    struct stat status;
    bool settled;
} ParsedFile;

static GHashTable *parsed_files; // by path

static void clear_file(void *file)
{
    arena_free(((ParsedFile *)file)->arena);
}

static void release_file(void *file)
{
    g_rc_box_release_full(file, clear_file);
}

static bool still_holds(const ParsedFile *file, const struct stat *now)
{
    const struct stat *then = &file->status;
    if (then->st_dev != now->st_dev || then->st_ino != now->st_ino)
        return false;
    return S_ISFIFO(now->st_mode) ||
           (file->settled && then->st_ctime == now->st_ctime && then->st_size == now->st_size);
}

const cJSON *file_cache_load(Arena *arena, const char *path, GError **error)
{
    if (!parsed_files)
        parsed_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_file);
    struct stat status = {};
    ParsedFile *file = stat(path, &status) == 0 ? g_hash_table_lookup(parsed_files, path) : NULL;
    if (!file || !file->root || !still_holds(file, &status)) {
        file = g_rc_box_new(ParsedFile);
        *file = (ParsedFile){
            .arena = arena_new(0), .status = status, .settled = time(NULL) > status.st_ctime + SETTLED_AFTER};
        file->root = yaml_load(file->arena, path, error);
        g_hash_table_insert(parsed_files, g_strdup(path), file);
    }
    arena_own(arena, g_rc_box_acquire(file), release_file);
    return file->root;
}
