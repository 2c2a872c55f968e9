// Cuts a stream into lines, masks them, and drops the oldest.
#include "collect/managed/log_ring.h"

#include "util/text.h"
#include "util/units.h"

// A long line is masked whole before it is cut, so that no cut leaves half a secret in view.
constexpr int RAW_LINE_LIMIT = 16 * KIB;
constexpr int LONGEST_STAMP = sizeof "2006-01-02T15:04:05.999999999+07:00";
constexpr int LONGEST_KEY = 120; // in lines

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

static void add_line(LogRing *ring, const LogLine *head, const char *text)
{
    LogLine *line = g_rc_box_alloc(sizeof *line + strlen(text) + strlen(head->container) + 2);
    *line = *head;
    line->serial = ++ring->serial;
    line->container = stpcpy(line->text, text) + 1;
    stpcpy((char *)line->container, head->container);
    g_queue_push_tail(&ring->lines, line);
    ring->bytes += size_of(line);
    while (ring->lines.length > ring->most_lines || ring->bytes > ring->most_bytes)
        drop_oldest(ring);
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
    const bool inside = cursor->key_lines_left > 0;
    cursor->key_lines_left -= inside;
    if (strstr(text, "PRIVATE KEY")) {
        const char *begin = g_strrstr(text, "-----BEGIN ");
        cursor->key_lines_left = begin && !strstr(begin, "-----END ") ? LONGEST_KEY : 0;
    }
    return inside;
}

// The last lines of a log may begin in the middle of a key. A digest in hex has one case only.
static bool looks_like_key(LogCursor *cursor, const char *text)
{
    constexpr int SHORTEST_FULL_LINE = 60;
    bool upper = false, lower = false;
    const char *start = text + strspn(text, " \t"), *end = start;
    for (; g_ascii_isalnum(*end) || *end == '+' || *end == '/' || *end == '='; end++) {
        upper |= g_ascii_isupper(*end);
        lower |= g_ascii_islower(*end);
    }
    const bool follows_one = cursor->in_base64;
    cursor->in_base64 = !*end && upper && lower && end - start >= SHORTEST_FULL_LINE;
    return cursor->in_base64 || (follows_one && !*end && end > start);
}

static bool is_repeated(LogCursor *cursor, double at)
{
    if (at < cursor->repeated_to || (at == cursor->repeated_to && cursor->repeats_left-- > 0))
        return true;
    if (at == cursor->last_at)
        cursor->at_last++;
    else if (at > cursor->last_at || isnan(cursor->last_at))
        cursor->at_last = 1;
    cursor->last_at = fmax(cursor->last_at, at);
    return false;
}

void log_cursor_resume(LogCursor *cursor)
{
    g_string_truncate(cursor->line, 0);
    cursor->repeated_to = cursor->last_at;
    cursor->repeats_left = cursor->at_last;
}

// Of a line that was too long to be masked whole, only the start is kept: its end is no real one.
static const char *make_fit(Arena *arena, const char *text, bool overlong)
{
    if (!overlong)
        return text_keep(arena, text);
    const char *masked = text_keep_up_to(arena, text, MESSAGE_LIMIT);
    const char *start = arena_strndup(arena, masked, MIN(strlen(masked), TEXT_LIMIT / 2));
    return text_clean(arena, arena_printf(arena, "%s…", start), TEXT_LIMIT);
}

void log_ring_flush(LogRing *ring, LogCursor *cursor, double now)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    GString *raw = cursor->line;
    for (size_t i = 0; i < raw->len; i++)
        if (!raw->str[i] || raw->str[i] == '\r')
            raw->str[i] = ' ';
    const size_t stamp = strcspn(raw->str, " ");
    const double at = stamp < LONGEST_STAMP ? parse_time(arena_strndup(scratch, raw->str, stamp)) : NAN;
    char *text = g_strchomp(isnan(at) ? raw->str : raw->str + stamp + (raw->str[stamp] == ' '));
    strip_colours(text);
    if (!is_repeated(cursor, at)) {
        const bool inside = is_inside_private_key(cursor, text), alike = looks_like_key(cursor, text);
        add_line(ring,
                 &(LogLine){.at = isnan(at) ? now : at, .dated = !isnan(at), .container = cursor->container},
                 inside || alike ? "***" : make_fit(scratch, text, raw->len == RAW_LINE_LIMIT));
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
    const double at = isnan(cursor->last_at) ? now : cursor->last_at;
    add_line(ring, &(LogLine){.at = at, .ours = true, .container = cursor->container}, text);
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
