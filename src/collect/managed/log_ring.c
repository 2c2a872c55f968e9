// Cuts a stream into lines, masks them, and drops the oldest.
#include "collect/managed/log_ring.h"

#include "util/text.h"
#include "util/units.h"

// A long line is masked whole before it is cut, so that no cut leaves half a secret in view.
enum {
    RAW_LINE_LIMIT = 16 * KIB,
    MEAN_LINE = 256,
    LONGEST_STAMP = sizeof "2006-01-02T15:04:05.999999999+07:00"
};

static size_t size_of(const LogLine *line)
{
    return g_rc_box_get_size((LogLine *)line);
}

static void drop_oldest(LogRing *ring)
{
    LogLine *line = g_queue_pop_head(&ring->lines);
    ring->bytes -= size_of(line);
    g_rc_box_release(line);
}

static LogLine *add_line(LogRing *ring, const char *container, const char *text, double at)
{
    LogLine *line = g_rc_box_alloc0(sizeof *line + strlen(text) + strlen(container) + 2);
    line->serial = ++ring->serial;
    line->at = at;
    line->container = stpcpy(line->text, text) + 1;
    stpcpy((char *)line->container, container);
    g_queue_push_tail(&ring->lines, line);
    ring->bytes += size_of(line);
    while (ring->lines.length > ring->most_lines ||
           ring->bytes > (size_t)ring->most_lines * MEAN_LINE + MIB / 8)
        drop_oldest(ring);
    return line;
}

// What is left of a colour's code would stand between a credential's name and its value.
static void strip_colours(char *text)
{
    char *out = text = strchr(text, '\033');
    while (text && *text) {
        const size_t size = text[0] == '\033' && text[1] == '[' ? 2 + strspn(text + 2, "0123456789;:?") : 0;
        if (size && g_ascii_isalpha(text[size]))
            text += size + 1;
        else
            *out++ = *text++;
    }
    if (out)
        *out = '\0';
}

// Masking sees one line at a time, and a key has many.
static bool is_inside_private_key(LogCursor *cursor, const char *text)
{
    enum { LONGEST_KEY = 120 };
    if (!strstr(text, "PRIVATE KEY")) {
        const bool inside = cursor->key_lines_left > 0;
        cursor->key_lines_left -= inside;
        return inside;
    }
    const char *begin = g_strrstr(text, "-----BEGIN ");
    cursor->key_lines_left = begin && !strstr(begin, "-----END ") ? LONGEST_KEY : 0;
    return false;
}

void log_ring_flush(LogRing *ring, LogCursor *cursor, double now)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    GString *raw = cursor->line;
    for (size_t i = 0; i < raw->len; i++)
        raw->str[i] = raw->str[i] && raw->str[i] != '\r' ? raw->str[i] : ' ';
    const size_t stamp = strcspn(raw->str, " ");
    const double at = stamp < LONGEST_STAMP ? parse_time(arena_strndup(scratch, raw->str, stamp)) : NAN;
    char *text = g_strchomp(isnan(at) ? raw->str : raw->str + stamp + (raw->str[stamp] == ' '));
    strip_colours(text);
    if (!(at <= cursor->repeated_to)) {
        cursor->last_at = fmax(cursor->last_at, at);
        add_line(ring, cursor->container,
                 is_inside_private_key(cursor, text) ? "***" : text_keep(scratch, text), isnan(at) ? now : at)
            ->dated = !isnan(at);
    }
    g_string_truncate(raw, 0);
}

void log_ring_feed(LogRing *ring, LogCursor *cursor, const char *bytes, size_t size, double now)
{
    for (const char *end = bytes + size; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        const size_t length = (size_t)((newline ? newline : end) - bytes);
        g_string_append_len(cursor->line, bytes, (gssize)MIN(length, RAW_LINE_LIMIT - cursor->line->len));
        bytes += length + (newline != NULL);
        if (newline)
            log_ring_flush(ring, cursor, now);
    }
}

void log_ring_note(LogRing *ring, const LogCursor *cursor, const char *text, double now)
{
    add_line(ring, cursor->container, text, isnan(cursor->last_at) ? now : cursor->last_at)->ours = true;
}

const GPtrArray *log_ring_lines(Arena *arena, const LogRing *ring)
{
    GPtrArray *lines = g_ptr_array_new_full(ring->lines.length, g_rc_box_release);
    for (const GList *link = ring->lines.head; link; link = link->next)
        g_ptr_array_add(lines, g_rc_box_acquire(link->data));
    return arena_own(arena, lines, (GDestroyNotify)g_ptr_array_unref);
}

void log_ring_clear(LogRing *ring)
{
    while (ring->lines.length)
        drop_oldest(ring);
}
