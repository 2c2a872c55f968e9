// One line of progress, for a terminal or for a log.
#include "cli/progress.h"

#include "cli/print.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

constexpr int USUAL_WIDTH = 80;

// A line that wraps could not be written over.
static void write_over(const char *text)
{
    struct winsize size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autoptr(GString) line = g_string_new(CLEAR_LINE);
    for (int room = (size.ws_col ? size.ws_col : USUAL_WIDTH) - 2; *text && room > 0;) {
        const gunichar character = text_next(&text);
        room -= text_char_width(character);
        g_string_append_unichar(line, character);
    }
    fputs(line->str, stderr);
}

void progress_show(Progress *progress, const char *text, const char *clock)
{
    const gint64 now = g_get_monotonic_time();
    g_autofree char *line = g_strconcat("argotop: ", clock, text, NULL);
    if (isatty(STDERR_FILENO))
        write_over(line);
    else if (text_is(text, progress->said) ||
             (progress->said &&
              (double)(now - progress->said_at) < progress->seconds_between * G_USEC_PER_SEC))
        return;
    else
        complain("%s", text);
    g_free(progress->said);
    progress->said = g_strdup(text);
    progress->said_at = now;
}

void progress_end(Progress *progress)
{
    if (progress->said && isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
    g_clear_pointer(&progress->said, g_free);
}
