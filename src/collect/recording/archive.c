// All of the SQL. Nothing here waits for the disk or for another process.
#include "collect/recording/archive.h"

#include "collect/recording/decoder.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int APPLICATION_ID = 0x41544F50; // "ATOP"
constexpr int FORMAT_VERSION = 1;
#define CHUNKS "CREATE TABLE chunks(id INTEGER PRIMARY KEY, at REAL, closes INT, packed BLOB)"
#define SEGMENTS                                                                                             \
    "CREATE TABLE segments(first INTEGER PRIMARY KEY, last INT, began REAL, ended REAL, joined INT)"
#define SUBJECT "CREATE TABLE subject(id INTEGER PRIMARY KEY, context TEXT, namespace TEXT)"

constexpr int MOST_SEGMENTS = 1'000'000;
constexpr int MEMORY_BYTES = 2 * MIB;
constexpr int READER_PATIENCE_MS = 200;
constexpr int MOST_INSTRUCTIONS = 20'000'000;

struct Archive {
    sqlite3 *db;
    char *path;
    int lock;       // a descriptor with the writer's flock, or -1
    bool immutable; // it had no writer when it was opened
    struct stat opened;
    sqlite3_stmt *get;
    GByteArray *packed;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_close)

bool recording_fail(GError **error, RecordingError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(RECORDING_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool archive_damaged(const Archive *archive, GError **error)
{
    return recording_fail(error, RECORDING_DAMAGED, "%s is damaged or cut short", archive->path);
}

static bool not_ours(const Archive *archive, GError **error)
{
    return recording_fail(error, RECORDING_FOREIGN, "%s is not a recording of argotop", archive->path);
}

static bool system_fail(const Archive *archive, GError **error)
{
    return recording_fail(error, errno == EEXIST ? RECORDING_FOREIGN : RECORDING_UNUSABLE, "%s: %s",
                          archive->path, g_strerror(errno));
}

// SQLite's own message may quote the file, so only the name of its code is shown.
static bool sql_fail(const Archive *archive, GError **error)
{
    const int code = sqlite3_errcode(archive->db);
    if (code == SQLITE_NOTADB)
        return not_ours(archive, error);
    if (code == SQLITE_CORRUPT || code == SQLITE_ERROR || code == SQLITE_TOOBIG || code == SQLITE_INTERRUPT)
        return archive_damaged(archive, error);
    return recording_fail(error, RECORDING_UNUSABLE, "%s: %s", archive->path, sqlite3_errstr(code));
}

static bool run(Archive *archive, const char *sql, GError **error)
{
    return sqlite3_exec(archive->db, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(archive, error);
}

// NULL if it fails, which binding and stepping then do too.
static sqlite3_stmt *prepare(Archive *archive, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(archive->db, sql, -1, &statement, NULL);
    return statement;
}

static bool finish(Archive *archive, sqlite3_stmt *statement, GError **error)
{
    return (statement && sqlite3_step(statement) == SQLITE_DONE) || sql_fail(archive, error);
}

static bool ask(Archive *archive, const char *sql, gint64 *answer, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = prepare(archive, sql);
    if (!statement || sqlite3_step(statement) != SQLITE_ROW)
        return sql_fail(archive, error);
    *answer = sqlite3_column_int64(statement, 0);
    return true;
}

static Archive *archive_new(const char *path)
{
    Archive *archive = g_new(Archive, 1);
    *archive = (Archive){.path = g_strdup(path), .lock = -1, .packed = g_byte_array_new()};
    return archive;
}

void archive_close(Archive *archive)
{
    if (!archive)
        return;
    sqlite3_finalize(archive->get);
    sqlite3_close(archive->db);
    // Only now, since closing any descriptor of a file gives up SQLite's locks on it.
    if (archive->lock >= 0)
        close(archive->lock);
    g_byte_array_unref(archive->packed);
    g_free(archive->path);
    g_free(archive);
}

static int give_up(void *)
{
    return 1;
}

// The file may be anyone's, so nothing in it gets to run. A NULL path is memory.
static bool connect_to(Archive *archive, const char *path, int flags, GError **error)
{
    g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
    g_autofree char *escaped = whole ? g_uri_escape_string(whole, "/", FALSE) : g_strdup(":memory:");
    g_autofree char *uri = g_strconcat("file:", escaped, archive->immutable ? "?immutable=1" : "", NULL);
    if (sqlite3_open_v2(uri, &archive->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return sql_fail(archive, error);
    sqlite3_db_config(archive->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(archive->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(archive->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(archive->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_limit(archive->db, SQLITE_LIMIT_LENGTH, 4 * CHUNK_SIZE);
    sqlite3_limit(archive->db, SQLITE_LIMIT_SQL_LENGTH, 4 * KIB);
    sqlite3_progress_handler(archive->db, MOST_INSTRUCTIONS, give_up, NULL);
    sqlite3_busy_timeout(archive->db, flags & SQLITE_OPEN_READONLY ? READER_PATIENCE_MS : 0);
    return true;
}

static bool check_marks(const Archive *archive, gint64 id, gint64 version, GError **error)
{
    if (id != APPLICATION_ID)
        return not_ours(archive, error);
    if (version > FORMAT_VERSION)
        return recording_fail(error, RECORDING_NEWER,
                              "%s has format version %" G_GINT64_FORMAT ", and needs a newer argotop",
                              archive->path, version);
    return version == FORMAT_VERSION || archive_damaged(archive, error);
}

// Our tables must be exactly ours, without indexes or triggers. Others are never touched.
static bool check_schema(Archive *archive, GError **error)
{
    gint64 right = 0;
    return run(archive, "PRAGMA cell_size_check=ON; PRAGMA cache_size=-96; PRAGMA synchronous=OFF", error) &&
           ask(archive,
               "SELECT count(*) = 3 AND sum(sql IN ('" CHUNKS "', '" SEGMENTS "', '" SUBJECT "')) = 3 "
               "FROM sqlite_master WHERE lower(tbl_name) IN ('chunks', 'segments', 'subject')",
               &right, error) &&
           (right || archive_damaged(archive, error));
}

// Without a journal on disk, so that the file itself has its marks from its first write on.
static bool create_tables(Archive *archive, GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("PRAGMA page_size=8192; PRAGMA synchronous=OFF; PRAGMA journal_mode=MEMORY; BEGIN;"
                        "PRAGMA application_id=%d; PRAGMA user_version=%d; %s; %s; %s; COMMIT",
                        APPLICATION_ID, FORMAT_VERSION, CHUNKS, SEGMENTS, SUBJECT);
    return run(archive, sql, error);
}

// Read without SQLite, which may change a database just by opening it.
static bool check_header(const Archive *archive, GError **error)
{
    constexpr int VERSION_AT = 15;
    constexpr int ID_AT = 17;
    guint32 header[ID_AT + 1];
    if (pread(archive->lock, header, sizeof header, 0) != sizeof header ||
        memcmp(header, "SQLite format 3", sizeof "SQLite format 3") != 0)
        return not_ours(archive, error);
    return check_marks(archive, GUINT32_FROM_BE(header[ID_AT]), GUINT32_FROM_BE(header[VERSION_AT]), error);
}

static bool take_file(Archive *archive, bool fresh, GError **error)
{
    if (stat(archive->path, &archive->opened) == 0 && !S_ISREG(archive->opened.st_mode))
        return not_ours(archive, error);
    archive->lock = open(archive->path, O_RDWR | O_CREAT | O_CLOEXEC | (fresh ? O_EXCL : 0), 0600);
    if (archive->lock < 0)
        return system_fail(archive, error);
    if (flock(archive->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return recording_fail(error, RECORDING_BUSY, "another argotop is recording to %s", archive->path);
    if (fstat(archive->lock, &archive->opened) != 0)
        return system_fail(archive, error);
    if (archive->opened.st_size && !check_header(archive, error))
        return false;
    // SQLite gives the -wal and the -shm the same mode.
    return (archive->opened.st_mode & 0777) == 0600 || fchmod(archive->lock, 0600) == 0 ||
           system_fail(archive, error);
}

Archive *archive_open(const char *path, bool fresh, GError **error)
{
    g_autoptr(Archive) archive = archive_new(path);
    if (!take_file(archive, fresh, error) || !connect_to(archive, path, SQLITE_OPEN_READWRITE, error))
        return NULL;
    if (!archive->opened.st_size && !create_tables(archive, error)) {
        // Half a header would make it a foreign file.
        if (fresh || ftruncate(archive->lock, 0) != 0)
            unlink(path);
        return NULL;
    }
    // A checkpoint after each commit is short, and leaves the file whole without its -wal.
    const char *journal = fresh ? "PRAGMA journal_mode=MEMORY"
                                : "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=1;"
                                  "PRAGMA journal_size_limit=1048576";
    return check_schema(archive, error) && run(archive, journal, error) ? g_steal_pointer(&archive) : NULL;
}

Archive *archive_open_private(gint64 *bytes, GError **error)
{
    g_autoptr(Archive) archive = archive_new("the temporary recording");
    g_autofree char *path = NULL;
    archive->lock = g_file_open_tmp("argotop-XXXXXX", &path, NULL);
    const bool made = connect_to(archive, path, SQLITE_OPEN_READWRITE, error) &&
                      run(archive, "PRAGMA locking_mode=EXCLUSIVE", error) && create_tables(archive, error) &&
                      check_schema(archive, error);
    if (path) {
        fcntl(archive->lock, F_SETFD, FD_CLOEXEC);
        unlink(path);
        return made ? g_steal_pointer(&archive) : NULL;
    }
    *bytes = MIN(*bytes, MEMORY_BYTES);
    return made && run(archive, "PRAGMA max_page_count=512", error) ? g_steal_pointer(&archive) : NULL;
}

bool archive_make_durable(Archive *archive, GError **error)
{
    return run(archive, "PRAGMA synchronous=NORMAL", error);
}

static bool has_log(const Archive *archive)
{
    g_autofree char *real = realpath(archive->path, NULL);
    g_autofree char *log = g_strconcat(text_or(real, archive->path), "-wal", NULL);
    return g_file_test(log, G_FILE_TEST_IS_REGULAR);
}

static Archive *open_reading(const char *path, bool with_log, GError **error)
{
    g_autoptr(Archive) archive = archive_new(path);
    gint64 id = 0, version = 0;
    archive->immutable = !with_log || !has_log(archive);
    const bool opened = (stat(path, &archive->opened) == 0 || system_fail(archive, error)) &&
                        (S_ISREG(archive->opened.st_mode) || not_ours(archive, error)) &&
                        (access(path, R_OK) == 0 || system_fail(archive, error)) &&
                        connect_to(archive, path, SQLITE_OPEN_READONLY, error) &&
                        ask(archive, "PRAGMA application_id", &id, error) &&
                        ask(archive, "PRAGMA user_version", &version, error) &&
                        check_marks(archive, id, version, error) && check_schema(archive, error);
    return opened ? g_steal_pointer(&archive) : NULL;
}

// As immutable it needs no -shm, and so no directory to write in.
Archive *archive_open_reading(const char *path, GError **error)
{
    Archive *archive = open_reading(path, true, NULL);
    return archive ? archive : open_reading(path, false, error);
}

bool archive_is_outdated(const Archive *archive)
{
    struct stat now;
    const struct stat *then = &archive->opened;
    return archive->immutable && stat(archive->path, &now) == 0 &&
           (has_log(archive) || now.st_size != then->st_size || now.st_mtime != then->st_mtime ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool archive_segments(Archive *archive, GArray *segments, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = prepare(archive, "SELECT * FROM segments ORDER BY first");
    g_array_set_size(segments, 0);
    Segment previous = {.last = 0};
    int result = SQLITE_ERROR;
    while (rows && (result = sqlite3_step(rows)) == SQLITE_ROW) {
        const Segment segment = {.first = sqlite3_column_int64(rows, 0),
                                 .last = sqlite3_column_int64(rows, 1),
                                 .began = sqlite3_column_double(rows, 2),
                                 .ended = sqlite3_column_double(rows, 3),
                                 .joined = sqlite3_column_int(rows, 4)};
        const bool in_order = previous.last < segment.first && segment.first <= segment.last &&
                              previous.ended <= segment.began && segment.began <= segment.ended;
        if (!in_order || segment.last > G_MAXINT64 / 2 || segment.ended > LATEST_TIME ||
            segments->len == MOST_SEGMENTS)
            return archive_damaged(archive, error);
        g_array_append_val(segments, segment);
        previous = segment;
    }
    return result == SQLITE_DONE || sql_fail(archive, error);
}

bool archive_get(Archive *archive, gint64 id, Chunk *chunk, GError **error)
{
    if (!archive->get &&
        !(archive->get = prepare(archive, "SELECT at, closes, packed FROM chunks WHERE id = ?")))
        return sql_fail(archive, error);
    sqlite3_stmt *get = archive->get;
    // Its count of instructions would add up over all calls.
    sqlite3_stmt_status(get, SQLITE_STMTSTATUS_VM_STEP, true);
    sqlite3_bind_int64(get, 1, id);
    const int result = sqlite3_step(get);
    if (result == SQLITE_ROW) {
        const void *packed = sqlite3_column_blob(get, 2);
        g_byte_array_set_size(archive->packed, 0);
        if (packed)
            g_byte_array_append(archive->packed, packed, (guint)sqlite3_column_bytes(get, 2));
        *chunk = (Chunk){.at = sqlite3_column_double(get, 0),
                         .closes = sqlite3_column_int(get, 1),
                         .packed = archive->packed->data,
                         .size = archive->packed->len};
    } else if (result == SQLITE_DONE) {
        archive_damaged(archive, error);
    } else {
        sql_fail(archive, error);
    }
    sqlite3_reset(get);
    return result == SQLITE_ROW;
}

// It replaces what is left of a frame that was never closed.
static bool put_chunk(Archive *archive, gint64 id, const Chunk *chunk, GError **error)
{
    g_autoptr(sqlite3_stmt) put = prepare(archive, "REPLACE INTO chunks VALUES (?, ?, ?, ?)");
    sqlite3_bind_int64(put, 1, id);
    sqlite3_bind_double(put, 2, chunk->at);
    sqlite3_bind_int(put, 3, chunk->closes);
    sqlite3_bind_blob(put, 4, chunk->packed, (int)chunk->size, SQLITE_STATIC);
    return finish(archive, put, error);
}

static bool put_segment(Archive *archive, const Segment *segment, GError **error)
{
    g_autoptr(sqlite3_stmt) put = prepare(archive, "REPLACE INTO segments VALUES (?, ?, ?, ?, ?)");
    sqlite3_bind_int64(put, 1, segment->first);
    sqlite3_bind_int64(put, 2, segment->last);
    sqlite3_bind_double(put, 3, segment->began);
    sqlite3_bind_double(put, 4, segment->ended);
    sqlite3_bind_int(put, 5, segment->joined);
    return finish(archive, put, error);
}

bool archive_put(Archive *archive, gint64 id, const Chunk *chunk, const Segment *segment, GError **error)
{
    const bool written = run(archive, "BEGIN", error) && put_chunk(archive, id, chunk, error) &&
                         (!segment || put_segment(archive, segment, error)) && run(archive, "COMMIT", error);
    if (!written)
        run(archive, "ROLLBACK", NULL);
    return written;
}

bool archive_drop_segment(Archive *archive, const Segment *segment, GError **error)
{
    g_autoptr(sqlite3_stmt) drop = prepare(archive, "DELETE FROM segments WHERE first = ?");
    sqlite3_bind_int64(drop, 1, segment->first);
    return finish(archive, drop, error);
}

bool archive_drop_chunks(Archive *archive, gint64 id, bool *done, GError **error)
{
    g_autoptr(sqlite3_stmt) drop = prepare(
        archive, "DELETE FROM chunks WHERE id IN (SELECT id FROM chunks WHERE id < ? ORDER BY id LIMIT 16)");
    sqlite3_bind_int64(drop, 1, id);
    const bool dropped = finish(archive, drop, error);
    *done = dropped && !sqlite3_changes(archive->db);
    return dropped;
}

gint64 archive_bytes(Archive *archive)
{
    gint64 pages = 0, unused = 0, size = 0;
    ask(archive, "PRAGMA page_count", &pages, NULL);
    ask(archive, "PRAGMA freelist_count", &unused, NULL);
    ask(archive, "PRAGMA page_size", &size, NULL);
    return (pages - unused) * size;
}

static bool read_claim(Archive *archive, Arena *arena, const char **context, const char **namespace,
                       GError **error)
{
    g_autoptr(sqlite3_stmt) row = prepare(archive, "SELECT context, namespace FROM subject WHERE id = 1");
    const int result = row ? sqlite3_step(row) : SQLITE_ERROR;
    if (result == SQLITE_ROW) {
        *context = text_keep(arena, (const char *)sqlite3_column_text(row, 0));
        *namespace = text_keep(arena, (const char *)sqlite3_column_text(row, 1));
    }
    return result == SQLITE_ROW || result == SQLITE_DONE || sql_fail(archive, error);
}

bool archive_claim(Archive *archive, const char *context, const char *namespace, GError **error)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const char *its_context = NULL, *its_namespace = NULL;
    context = text_keep(scratch, text_or(context, ""));
    if (!read_claim(archive, scratch, &its_context, &its_namespace, error))
        return false;
    if (its_context && !text_is(its_context, context))
        return recording_fail(error, RECORDING_MISMATCH, "%s is a recording of the context %s, not of %s",
                              archive->path, its_context, context);
    if (its_namespace && namespace && !text_is(its_namespace, namespace))
        return recording_fail(error, RECORDING_MISMATCH, "%s is a recording of the namespace %s, not of %s",
                              archive->path, its_namespace, namespace);
    if (its_context && (its_namespace || !namespace))
        return true;
    g_autoptr(sqlite3_stmt) put = prepare(archive, "REPLACE INTO subject VALUES (1, ?, ?)");
    sqlite3_bind_text(put, 1, context, -1, SQLITE_STATIC);
    sqlite3_bind_text(put, 2, namespace, -1, SQLITE_STATIC);
    return finish(archive, put, error);
}

bool archive_copy_claim(Archive *to, Archive *from, GError **error)
{
    g_autoptr(Arena) scratch = arena_new(256);
    const char *context = NULL, *namespace = NULL;
    return read_claim(from, scratch, &context, &namespace, error) &&
           archive_claim(to, context, namespace, error);
}

void archive_hold(Archive *archive)
{
    run(archive, "BEGIN", NULL);
}

void archive_release(Archive *archive)
{
    run(archive, "ROLLBACK", NULL);
}
