// Reads the parameters of pods/log, and applies those that every log has in common.
#include "backend/demo/log_options.h"

#include "util/text.h"

Reply *log_options_read(Arena *arena, LogOptions *options, const ApiPath *path, double now, const char *first,
                        const char *second)
{
    const int seconds = text_to_int(api_path_parameter(path, "sinceSeconds"));
    const int bytes = text_to_int(api_path_parameter(path, "limitBytes"));
    g_autoptr(GDateTime) since =
        g_date_time_new_from_iso8601(text_or(api_path_parameter(path, "sinceTime"), ""), NULL);
    *options =
        (LogOptions){.tail = text_to_int(api_path_parameter(path, "tailLines")),
                     .since = seconds > 0 ? now - seconds
                              : since     ? (double)g_date_time_to_unix(since)
                                          : 0,
                     .room = bytes > 0 ? (size_t)bytes : SIZE_MAX,
                     .follows = text_is_true(api_path_parameter(path, "follow")),
                     .timestamps = text_is_true(api_path_parameter(path, "timestamps")),
                     .previous = text_is_true(api_path_parameter(path, "previous")),
                     .container = text_or(api_path_parameter(path, "container"), second ? NULL : first)};
    if (!options->container)
        return reply_refusal(
            arena, 400,
            arena_printf(arena, "a container name must be specified for pod %s, choose one of: [%s %s]",
                         path->name, first, second));
    if (!text_is(options->container, first) && !text_is(options->container, second))
        return reply_refusal(
            arena, 400,
            arena_printf(arena, "container %s is not valid for pod %s", options->container, path->name));
    return NULL;
}

size_t log_options_first_line(const LogOptions *options, size_t lines)
{
    return options->tail < 0 ? 0 : lines - MIN(lines, (size_t)options->tail);
}

void log_options_stamp(Emitter *out, const LogOptions *options, double time)
{
    if (!options->timestamps)
        return;
    const char *second = emitter_time(out, floor(time));
    emit(out, "%.*s.%06d000Z ", (int)strlen(second) - 1, second,
         (int)((time - floor(time)) * G_USEC_PER_SEC));
}

ReplyProgress log_options_end_piece(Emitter *out, LogOptions *options, bool has_more)
{
    options->room -= g_string_truncate(out->text, options->room)->len;
    if (!options->room)
        return REPLY_DONE;
    return has_more ? REPLY_MORE : options->follows ? REPLY_WAITS : REPLY_DONE;
}
