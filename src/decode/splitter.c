// Counts brackets outside strings, and copies only the bytes that will be parsed.
#include "decode/splitter.h"

#include <string.h>

constexpr int SCRATCH_SIZE = 64 * KIB;
constexpr int LIST_ITEM_DEPTH = 3;

struct Splitter {
    SplitMode mode;
    const Omission *omissions;
    ItemHandler *handle;
    void *context;

    GString *envelope, *item;
    GString *out;       // where the bytes being passed go; NULL drops them
    const char *copied; // up to where the current piece has been dealt with
    size_t passed;      // since the last item ended; what is dropped counts, or it could go on for ever
    int item_count, depth;
    int object_depth;  // of a Kubernetes object's own braces
    int omitted_depth; // of the member being dropped, else 0
    bool in_items, in_string, escaped, stopped;
    const char *error;
};

Splitter *splitter_new(SplitMode mode, const Omission *omissions, ItemHandler *handle, void *context)
{
    Splitter *splitter = g_new(Splitter, 1);
    *splitter = (Splitter){.mode = mode,
                           .omissions = omissions,
                           .handle = handle,
                           .context = context,
                           .envelope = g_string_new(NULL),
                           .item = g_string_new(NULL),
                           .object_depth = mode == SPLIT_LIST ? LIST_ITEM_DEPTH : 2};
    splitter->out = mode == SPLIT_LIST ? splitter->envelope : NULL;
    return splitter;
}

void splitter_free(Splitter *splitter)
{
    if (!splitter)
        return;
    g_string_free(splitter->envelope, TRUE);
    g_string_free(splitter->item, TRUE);
    g_free(splitter);
}

static void stop(Splitter *splitter, const char *error)
{
    splitter->stopped = true;
    splitter->error = error;
}

// Sends what lies before `position` to the old output, and what follows to `out`.
static void redirect(Splitter *splitter, const char *position, GString *out)
{
    const size_t size = (size_t)(position - splitter->copied);
    if ((splitter->passed += size) > ITEM_SIZE_LIMIT || splitter->envelope->len > ITEM_SIZE_LIMIT)
        stop(splitter, "an object is larger than 16 MiB");
    else if (splitter->out)
        g_string_append_len(splitter->out, splitter->copied, (gssize)size);
    splitter->copied = position;
    splitter->out = out;
}

static bool ends_with_member(const GString *text, const char *name)
{
    const size_t size = strlen(name);
    const char *end = text->str + text->len;
    while (end > text->str && (end[-1] == ':' || end[-1] == ' '))
        end--;
    return (size_t)(end - text->str) >= size + 2 && *(end - size - 2) == '"' &&
           memcmp(end - size - 1, name, size) == 0;
}

static void omit_if_unwanted(Splitter *splitter, const char *bracket)
{
    for (const Omission *omission = splitter->omissions; omission && omission->name; omission++) {
        if (omission->depth != splitter->depth - splitter->object_depth)
            continue;
        redirect(splitter, bracket, splitter->item);
        if (!ends_with_member(splitter->item, omission->name))
            continue;
        g_string_append(splitter->item, "null");
        splitter->out = NULL;
        splitter->omitted_depth = splitter->depth;
        return;
    }
}

static bool at_item_depth(const Splitter *splitter)
{
    return splitter->mode == SPLIT_WATCH ? splitter->depth == 1
                                         : splitter->in_items && splitter->depth == LIST_ITEM_DEPTH;
}

static void open_bracket(Splitter *splitter, const char *bracket)
{
    if (++splitter->depth > ITEM_DEPTH_LIMIT) {
        stop(splitter, "an object is nested deeper than 200 levels");
    } else if (splitter->out == splitter->item) {
        omit_if_unwanted(splitter, bracket);
    } else if (at_item_depth(splitter)) {
        redirect(splitter, bracket, splitter->item);
    } else if (splitter->out == splitter->envelope && splitter->depth == 2 && *bracket == '[') {
        redirect(splitter, bracket + 1, NULL);
        splitter->in_items = true;
    }
}

static void finish_item(Splitter *splitter)
{
    g_autoptr(Arena) scratch = arena_new(SCRATCH_SIZE);
    const GString *text = splitter->item;
    const bool too_many = json_has_too_many_values(text->str, text->len);
    const cJSON *item = too_many ? NULL : json_parse(scratch, text->str, text->len);
    splitter->passed = 0;
    if (too_many)
        stop(splitter, "an object has more than a million JSON values");
    else if (splitter->mode == SPLIT_LIST && ++splitter->item_count > LIST_ITEM_LIMIT)
        stop(splitter, "the list has more than a million objects");
    else if (!item)
        stop(splitter, "the answer is not valid JSON");
    else if (!splitter->handle(splitter->context, item))
        stop(splitter, NULL);
    g_string_truncate(splitter->item, 0);
}

static void close_bracket(Splitter *splitter, const char *bracket)
{
    if (splitter->depth == 0) {
        stop(splitter, "the answer is not valid JSON");
    } else if (splitter->depth == splitter->omitted_depth) {
        redirect(splitter, bracket + 1, splitter->item);
        splitter->omitted_depth = 0;
    } else if (at_item_depth(splitter)) {
        redirect(splitter, bracket + 1, NULL);
        if (!splitter->stopped)
            finish_item(splitter);
    } else if (splitter->in_items && splitter->depth == 2) {
        redirect(splitter, bracket, splitter->envelope);
        splitter->in_items = false;
    }
    splitter->depth--;
}

// Returns the byte after the closing quote, or `end` with the string still open.
static const char *pass_string(Splitter *splitter, const char *byte, const char *end)
{
    byte += splitter->escaped;
    while (byte < end && *byte != '"')
        byte += *byte == '\\' ? 2 : 1;
    splitter->escaped = byte > end;
    splitter->in_string = byte >= end;
    return splitter->in_string ? end : byte + 1;
}

bool splitter_feed(Splitter *splitter, const char *bytes, size_t size)
{
    const char *byte = bytes, *end = bytes + size;
    splitter->copied = bytes;
    if (splitter->in_string && size)
        byte = pass_string(splitter, byte, end);
    while (byte < end && !splitter->stopped) {
        const char *at = byte++;
        if (splitter->depth == 0 && *at != '{' && !g_ascii_isspace(*at))
            stop(splitter, "the answer is not JSON; is this the Kubernetes API?");
        else if (*at == '"')
            byte = pass_string(splitter, byte, end);
        else if (*at == '{' || *at == '[')
            open_bracket(splitter, at);
        else if (*at == '}' || *at == ']')
            close_bracket(splitter, at);
    }
    if (!splitter->stopped)
        redirect(splitter, end, splitter->out);
    return !splitter->stopped;
}

const char *splitter_error(const Splitter *splitter)
{
    return splitter->error;
}

cJSON *splitter_envelope(const Splitter *splitter, Arena *arena)
{
    const GString *text = splitter->envelope;
    const bool whole_list =
        splitter->depth == 0 && !splitter->stopped && !json_has_too_many_values(text->str, text->len);
    return whole_list ? json_parse(arena, text->str, text->len) : NULL;
}
