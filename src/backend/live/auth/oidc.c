// An issuer may void a refresh token the moment that it is used, and then the only good one is in its answer.
// So the renewal runs in a process of its own, which saves that answer whatever becomes of this one.
// It reports through a pipe: one byte that is an ErrorKind, then the token or the error, then a NUL.
#include "backend/live/auth/oidc.h"

#include "backend/live/auth/oidc_grant.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <unistd.h>

constexpr int REPORT_DESCRIPTOR = STDERR_FILENO + 1;

typedef struct {
    Call call;
    Net *net;
    Arena *arena;
    OidcDone *done;
    void *context;
    ev_io pipe;
    GString *report;
    ev_timer deadline;
    const char *failure; // reported at the deadline
} Renewal;

// Keeps nothing of the parent's: not its terminal, its sockets or its signals.
static void detach(int report)
{
    setsid();
    static const int IGNORED[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(IGNORED); i++)
        signal(IGNORED[i], SIG_IGN);
    dup2(report, REPORT_DESCRIPTOR);
    closefrom(REPORT_DESCRIPTOR + 1);
    const int nothing = open("/dev/null", O_RDWR);
    for (int descriptor = 0; descriptor < REPORT_DESCRIPTOR; descriptor++)
        dup2(nothing, descriptor);
}

[[noreturn]] static void work(Arena *arena, const OidcConfig *oidc, const char *stale, int report)
{
    detach(report);
    const OidcResult result = oidc_grant(arena, oidc, stale);
    dprintf(REPORT_DESCRIPTOR, "%c%s%c", result.kind, result.text, '\0');
    _exit(0);
}

static void close_renewal(Call *call)
{
    Renewal *renewal = (Renewal *)call;
    struct ev_loop *loop = net_loop(renewal->net);
    if (ev_is_active(&renewal->pipe)) {
        ev_io_stop(loop, &renewal->pipe);
        close(renewal->pipe.fd);
    }
    ev_timer_stop(loop, &renewal->deadline);
    net_free_later(renewal->net, renewal->arena);
}

static void finish(Renewal *renewal, ErrorKind kind, const char *text)
{
    close_renewal(&renewal->call);
    if (kind == ERROR_NONE) {
        renewal->done(renewal->context, text, NULL);
        return;
    }
    const char *error = arena_printf(renewal->arena, "the oidc token cannot be renewed: %s", text);
    renewal->done(renewal->context, NULL, &(Outcome){.error = error, .kind = kind});
}

static void on_report(struct ev_loop *, ev_io *pipe, int)
{
    Renewal *renewal = pipe->data;
    GString *report = renewal->report;
    char bytes[4 * KIB];
    const ssize_t size = read(pipe->fd, bytes, sizeof bytes);
    g_string_append_len(report, bytes, MAX(size, 0));
    if (report->len > 1 && report->str[report->len - 1] == '\0')
        finish(renewal, (ErrorKind)report->str[0], report->str + 1);
    else if (size == 0)
        finish(renewal, ERROR_OTHER, "the renewal ended without an answer");
}

static void on_deadline(struct ev_loop *, ev_timer *timer, int)
{
    Renewal *renewal = timer->data;
    finish(renewal, ERROR_OTHER, renewal->failure);
}

// libev's default loop reaps the child.
static bool start(Renewal *renewal, const OidcConfig *oidc, const char *stale)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return false;
    const pid_t child = fork();
    if (child == 0)
        work(renewal->arena, oidc, stale, ends[1]);
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    ev_io_init(&renewal->pipe, on_report, ends[0], EV_READ);
    ev_io_start(net_loop(renewal->net), &renewal->pipe);
    return true;
}

Call *oidc_renew(Net *net, const OidcConfig *oidc, const char *stale, double patience, OidcDone *done,
                 void *context)
{
    Arena *arena = arena_new(2 * sizeof(Renewal));
    Renewal *renewal = ARENA_NEW(arena, Renewal, 1);
    *renewal = (Renewal){.call = {.cancel = close_renewal},
                         .net = net,
                         .arena = arena,
                         .done = done,
                         .context = context,
                         .pipe.data = renewal,
                         .report = arena_string(arena)};
    const bool started = start(renewal, oidc, stale);
    renewal->failure = started ? arena_printf(arena, "no answer within %gs", patience) : g_strerror(errno);
    net_init_timer(&renewal->deadline, on_deadline, renewal);
    net_set_timer(net, &renewal->deadline, started ? patience : 0);
    return &renewal->call;
}
