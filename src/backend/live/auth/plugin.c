// While a screen is up, a plugin runs as a background job of the terminal. Most finish unseen. One that
// touches the terminal is stopped by the kernel, and then runs again in the foreground with the screen lent;
// one that says something and keeps waiting, as for a device code, gets the screen lent for its words.
// If another has the terminal by then, it is stopped, and starts afresh in its turn: the other's login may
// well have spared it its own.
#include "backend/live/auth/plugin.h"

#include "backend/live/auth/terminal_turn.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

// Seconds.
constexpr int WORDS_SHOWN_AFTER = 2;
constexpr int UNSEEN_DEADLINE = 2 * MINUTE;
constexpr int DETACHED_DEADLINE = 20;
constexpr int WORDS_LIMIT = 16 * KIB;
constexpr int WORDS_QUOTED = 300;

typedef struct {
    Call call;
    Net *net;
    Arena *arena;
    const ExecConfig *exec;
    const TerminalLoan *terminal; // NULL: detached
    PluginDone *done;
    void *context;

    ev_child child;
    ev_io output_pipe, words_pipe;
    GString *output, *words; // its stdout and stderr
    ev_timer timer;
    TerminalTurn turn;
    struct termios modes; // as they were when the terminal was lent
    bool background, lent, has_modes, hung;
    const char *failure; // reported when the timer fires
} Plugin;

static const char *command(const Plugin *plugin)
{
    return plugin->exec->argv->pdata[0];
}

static void close_pipe(const Plugin *plugin, ev_io *pipe)
{
    if (!ev_is_active(pipe))
        return;
    ev_io_stop(net_loop(plugin->net), pipe);
    close(pipe->fd);
}

static void end_process(Plugin *plugin)
{
    if (ev_is_active(&plugin->child))
        kill(plugin->background ? -plugin->child.pid : plugin->child.pid, SIGKILL);
    ev_child_stop(net_loop(plugin->net), &plugin->child);
    ev_timer_stop(net_loop(plugin->net), &plugin->timer);
    close_pipe(plugin, &plugin->output_pipe);
    close_pipe(plugin, &plugin->words_pipe);
}

static void close_plugin(Call *call)
{
    Plugin *plugin = (Plugin *)call;
    const bool cut_short = ev_is_active(&plugin->child);
    end_process(plugin);
    // It may have turned the echo off.
    if (cut_short && plugin->has_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, &plugin->modes);
    if (plugin->lent && plugin->terminal->reclaim)
        plugin->terminal->reclaim(plugin->terminal->context);
    terminal_turn_end(&plugin->turn);
    net_free_later(plugin->net, plugin->arena);
}

static void finish(Plugin *plugin, const char *failure)
{
    close_plugin(&plugin->call);
    if (!failure) {
        plugin->done(plugin->context, plugin->output, NULL, false);
        return;
    }
    const GString *words = plugin->words;
    const char *last_words = g_strstrip(words->str + words->len - MIN(words->len, WORDS_QUOTED));
    const char *error = arena_printf(plugin->arena, "the credential plugin %s %s%s%s", command(plugin),
                                     failure, *last_words ? ": " : "", last_words);
    plugin->done(plugin->context, NULL, text_keep(plugin->arena, error), plugin->hung);
}

static void fail_soon(Plugin *plugin, const char *failure)
{
    end_process(plugin);
    plugin->failure = failure;
    net_set_timer(plugin->net, &plugin->timer, 0);
}

// False if it has to wait for its turn.
static bool borrow_terminal(Plugin *plugin)
{
    if (!terminal_turn_ask(&plugin->turn))
        return false;
    if (plugin->lent)
        return true;
    plugin->lent = true;
    if (plugin->terminal->lend)
        plugin->terminal->lend(plugin->terminal->context);
    plugin->has_modes = tcgetattr(STDIN_FILENO, &plugin->modes) == 0;
    return true;
}

static void hear(Plugin *plugin, const char *bytes, size_t size)
{
    GString *words = plugin->words;
    if (plugin->lent)
        fwrite(bytes, 1, size, stderr);
    else if (words->len == 0)
        net_set_timer(plugin->net, &plugin->timer, plugin->terminal ? WORDS_SHOWN_AFTER : PLUGIN_PATIENCE);
    g_string_append_len(words, bytes, (gssize)size);
    if (words->len > WORDS_LIMIT)
        g_string_erase(words, 0, (gssize)(words->len - WORDS_LIMIT));
}

// A pipe holds no more than this reads, so one call gets all that an ended plugin wrote.
static void read_pipe(Plugin *plugin, ev_io *pipe)
{
    char bytes[64 * KIB];
    const ssize_t size = ev_is_active(pipe) ? read(pipe->fd, bytes, sizeof bytes) : 0;
    if (size == 0)
        close_pipe(plugin, pipe);
    else if (size > 0 && pipe == &plugin->words_pipe)
        hear(plugin, bytes, (size_t)size);
    else if (size > 0)
        g_string_append_len(plugin->output, bytes, size);
}

static void on_pipe(struct ev_loop *, ev_io *pipe, int)
{
    Plugin *plugin = pipe->data;
    read_pipe(plugin, pipe);
    if (plugin->output->len > PLUGIN_OUTPUT_LIMIT)
        finish(plugin, arena_printf(plugin->arena, "printed more than %d MiB", PLUGIN_OUTPUT_LIMIT / MIB));
}

static void on_timer(struct ev_loop *, ev_timer *timer, int)
{
    Plugin *plugin = timer->data;
    if (plugin->failure) {
        finish(plugin, plugin->failure);
    } else if (!plugin->terminal || plugin->words->len == 0) {
        plugin->hung = true;
        finish(plugin, "did not finish in time");
    } else if (borrow_terminal(plugin)) {
        fwrite(plugin->words->str, 1, plugin->words->len, stderr);
    } else {
        end_process(plugin);
    }
}

static char **environment(const Plugin *plugin, bool interactive)
{
    const ExecConfig *exec = plugin->exec;
    char **variables = g_get_environ();
    GHashTableIter given;
    g_hash_table_iter_init(&given, exec->env);
    for (void *name, *value; g_hash_table_iter_next(&given, &name, &value);)
        variables = g_environ_setenv(variables, name, value, true);
    const char *info = arena_printf(
        plugin->arena,
        "{\"kind\":\"ExecCredential\",\"apiVersion\":\"%s\",\"spec\":{%s%s%s\"interactive\":%s}}",
        exec->api_version, exec->cluster_json ? "\"cluster\":" : "", text_or(exec->cluster_json, ""),
        exec->cluster_json ? "," : "", interactive ? "true" : "false");
    return g_environ_setenv(variables, "KUBERNETES_EXEC_INFO", info, true);
}

// Returns the end that the child writes to, or -1.
static int open_pipe(Plugin *plugin, ev_io *pipe)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    ev_io_init(pipe, on_pipe, ends[0], EV_READ);
    pipe->data = plugin;
    ev_io_start(net_loop(plugin->net), pipe);
    return ends[1];
}

// Returns an errno value.
static int spawn(const Plugin *plugin, pid_t *pid, bool interactive, int output, int words)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (!interactive)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, words, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    // A session of its own has no /dev/tty.
    const int apart = plugin->terminal ? POSIX_SPAWN_SETPGROUP : POSIX_SPAWN_SETSID;
    const int own_group = plugin->background ? apart : 0;
    posix_spawnattr_setflags(&attributes,
                             (short)(POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | own_group));

    g_auto(GStrv) variables = environment(plugin, interactive);
    const int problem = posix_spawnp(pid, command(plugin), &files, &attributes,
                                     (char **)plugin->exec->argv->pdata, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return problem;
}

static const char *describe_no_start(const Plugin *plugin, int problem)
{
    const char *hint = plugin->exec->install_hint;
    if (problem != ENOENT)
        return arena_printf(plugin->arena, "cannot be run: %s", g_strerror(problem));
    return arena_printf(plugin->arena, "was not found%s%s", hint ? ". " : "", text_or(hint, ""));
}

static void on_child(struct ev_loop *loop, ev_child *child, int events);

static void start(Plugin *plugin)
{
    const InteractiveMode mode = plugin->exec->mode;
    g_string_truncate(plugin->output, 0);
    g_string_truncate(plugin->words, 0);
    plugin->background = !plugin->lent;
    // Only our controlling terminal stops a background job that reads from it.
    const bool available =
        plugin->terminal && (plugin->background ? tcgetpgrp(STDIN_FILENO) >= 0 : isatty(STDIN_FILENO));
    if (mode == INTERACTIVE_ALWAYS && !available) {
        fail_soon(plugin, plugin->terminal
                              ? "needs a terminal (interactiveMode: Always), and standard input is not one"
                              : "needs a terminal (interactiveMode: Always)");
        return;
    }
    pid_t pid = 0;
    const int output = open_pipe(plugin, &plugin->output_pipe);
    const int words = open_pipe(plugin, &plugin->words_pipe);
    const bool interactive = available && mode != INTERACTIVE_NEVER;
    const int problem = output < 0 || words < 0 ? EMFILE : spawn(plugin, &pid, interactive, output, words);
    close(output);
    close(words);
    if (problem) {
        fail_soon(plugin, describe_no_start(plugin, problem));
        return;
    }
    ev_child_init(&plugin->child, on_child, pid, plugin->background);
    ev_child_start(net_loop(plugin->net), &plugin->child);
    if (plugin->background)
        net_set_timer(plugin->net, &plugin->timer, plugin->terminal ? UNSEEN_DEADLINE : DETACHED_DEADLINE);
}

// It is not merely continued: it may already have taken the screen's terminal modes for the usual ones.
static void restart_in_foreground(Plugin *plugin)
{
    end_process(plugin);
    if (borrow_terminal(plugin))
        start(plugin);
}

// Without a screen there is nothing to protect, and the plugin has the terminal from its start.
static void begin(Plugin *plugin, bool may_borrow)
{
    if (may_borrow && plugin->terminal && !plugin->terminal->lend)
        borrow_terminal(plugin);
    start(plugin);
}

static void on_turn(struct ev_loop *, ev_timer *timer, int)
{
    begin(timer->data, true);
}

static void on_child(struct ev_loop *loop, ev_child *child, int)
{
    Plugin *plugin = child->data;
    const int status = child->rstatus;
    if (plugin->terminal && WIFSTOPPED(status) &&
        (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU))
        restart_in_foreground(plugin);
    if (WIFSTOPPED(status) || WIFCONTINUED(status))
        return;
    ev_child_stop(loop, child);
    // Its end is not waited for: a browser that the plugin opened may keep the pipes.
    read_pipe(plugin, &plugin->output_pipe);
    read_pipe(plugin, &plugin->words_pipe);
    if (WIFSIGNALED(status))
        finish(plugin, arena_printf(plugin->arena, "was ended by signal %d", WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        finish(plugin, arena_printf(plugin->arena, "failed with status %d", WEXITSTATUS(status)));
    else
        finish(plugin, NULL);
}

Call *plugin_run(Net *net, const ExecConfig *exec, const TerminalLoan *terminal, PluginDone *done,
                 void *context)
{
    Arena *arena = arena_new(2 * sizeof(Plugin));
    Plugin *plugin = ARENA_NEW(arena, Plugin, 1);
    *plugin = (Plugin){.call = {.cancel = close_plugin},
                       .net = net,
                       .arena = arena,
                       .exec = exec,
                       .terminal = terminal,
                       .done = done,
                       .context = context,
                       .child.data = plugin,
                       .turn.net = net,
                       .output = arena_string(arena),
                       .words = arena_string(arena)};
    net_init_timer(&plugin->timer, on_timer, plugin);
    net_init_timer(&plugin->turn.granted, on_turn, plugin);
    begin(plugin, terminal_turn_is_free());
    return &plugin->call;
}
