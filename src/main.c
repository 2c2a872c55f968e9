// Wiring: options and config, a backend, a collector, and then the dashboard or a command.
#include "backend/demo/demo.h"
#include "backend/live/live.h"
#include "cli/guard.h"
#include "cli/preferences.h"
#include "cli/print.h"
#include "cli/run.h"
#include "tui/dashboard.h"

#include <errno.h>
#include <ev.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_INTERVAL = 5, DEFAULT_TIMEOUT = 15, DEFAULT_PATIENCE = 45 };

typedef struct {
    Options options;
    Preferences config;
    bool dashboard;
} Setup;

static double first_known(double a, double b)
{
    return isnan(a) ? b : a;
}

static Backend *open_demo(const Setup *setup, GError **error)
{
    const Options *options = &setup->options;
    const bool pinned = text_is(g_getenv("ARGOTOP_DEMO_CLOCK"), "pinned");
    const DemoOptions demo = {
        .scenario = text_or(options->demo, NULL),
        .seed = options->seed == NONE ? 1 : (uint32_t)options->seed,
        .apps = MAX(options->demo_apps, 0),
        .steps = MAX(options->demo_steps, 0),
        .clock = !setup->dashboard ? DEMO_CLOCK_RUSHED
                 : pinned          ? DEMO_CLOCK_PINNED
                                   : DEMO_CLOCK_REAL,
    };
    return demo_open(EV_DEFAULT, &demo, error);
}

static Backend *open_live(const Setup *setup, const Destination *destination, GError **error)
{
    const Options *options = &setup->options;
    const LiveOptions live = {
        .kubeconfig = options->kubeconfig,
        .context = destination->context,
        .as = options->as,
        .as_groups = (const char *const *)options->as_groups->pdata,
        .request_timeout =
            options->request_timeout == 0 ? DAY : first_known(options->request_timeout, DEFAULT_TIMEOUT),
        .terminal = {destination->lend_terminal, destination->reclaim_terminal, destination->terminal},
    };
    return live_open(EV_DEFAULT, &live, error);
}

static bool runs_as_argo(const Backend *backend)
{
    static const char *const COMPONENTS[] = {"application-controller",
                                             "applicationset-controller",
                                             "notifications-controller",
                                             "argocd-server",
                                             "repo-server",
                                             "dex-server"};
    for (size_t i = 0; backend->service_account && i < G_N_ELEMENTS(COMPONENTS); i++)
        if (text_has(backend->service_account, COMPONENTS[i]) ||
            text_has(g_getenv("HOSTNAME"), COMPONENTS[i]))
            return true;
    return false;
}

static const char *read_only_reason(const Setup *setup, const Backend *backend)
{
    if (setup->options.read_only)
        return "argotop was started with --read-only";
    EACH (const char, glob, setup->config.read_only)
        if (text_is(glob, backend->context) || text_glob(glob, backend->context))
            return "the config file makes this context read-only";
    return runs_as_argo(backend) && !setup->options.write
               ? "argotop is read-only under Argo CD's own service account, unless given --write"
               : NULL;
}

// A printed command must reach the same cluster, whichever context is current when it is run.
static const char *context_options(Arena *arena, const Options *options, const Backend *backend)
{
    GString *words = arena_string(arena);
    if (options->kubeconfig)
        g_string_append_printf(words, " --kubeconfig %s",
                               text_shell_word(arena, text_keep(arena, options->kubeconfig)));
    if (!backend->service_account || !text_is(backend->context, "in-cluster"))
        g_string_append_printf(words, " --context %s",
                               text_shell_word(arena, text_keep(arena, backend->context)));
    return words->str;
}

// A command about one app need not wait for the list of all.
static const char *only_app(const Options *options)
{
    if (!options->command || options->command->arguments != ARGUMENTS_APP)
        return NULL;
    const char *title = options->arguments->pdata[0], *slash = strchr(title, '/');
    return slash ? slash + 1 : title;
}

static Collector *open_collector(void *context, const Destination *destination, GError **error)
{
    const Setup *setup = context;
    const Options *options = &setup->options;
    Backend *backend = options->demo ? open_demo(setup, error) : open_live(setup, destination, error);
    if (!backend)
        return NULL;
    g_autoptr(Arena) scratch = arena_new(0);
    const CollectorOptions collector = {
        .namespace = destination->namespace,
        .redis = destination->switched ? NULL : options->redis,
        .redis_password = destination->switched ? NULL : text_or(g_getenv("ARGOTOP_REDIS_PASSWORD"), NULL),
        .read_only = read_only_reason(setup, backend),
        .only_app = only_app(options),
        .context_options = context_options(scratch, options, backend),
        .interval = first_known(options->interval,
                                first_known(setup->config.interval, options->demo ? 2 : DEFAULT_INTERVAL)),
        .patience = first_known(options->duration, DEFAULT_PATIENCE),
    };
    return collector_new(backend, &collector);
}

// Why the guard has ended the dashboard, to be said once the terminal is restored.
static char *last_words;

static void leave_dashboard(struct ev_loop *loop, const char *reason)
{
    last_words = last_words ? last_words : g_strdup(reason);
    ev_break(loop, EVBREAK_ALL);
}

static void leave_command(struct ev_loop *loop UNUSED, const char *reason)
{
    complain("%s", reason);
    exit(EXIT_TROUBLE);
}

static int run(Setup *setup, Arena *arena, GError **error)
{
    const Options *options = &setup->options;
    const DashboardOptions dashboard = {
        .open = open_collector,
        .context = setup,
        .destination = {options->context, options->namespace},
        .theme = options->theme,
        .config_theme = setup->config.theme,
        .config_theme_line = setup->config.theme_line,
        .config_path = setup->config.path,
        .keys = setup->config.keys,
        .ascii = options->ascii,
    };
    if (setup->dashboard)
        return dashboard_run(&dashboard, error);
    if (options->command && options->command->offline) {
        const Page *page =
            options->command->page ? options->command->page : dashboard_keys_page(&dashboard, error);
        return page ? print_page(&(View){arena, .place = {page}}, options) : EXIT_TROUBLE;
    }
    Collector *collector = open_collector(setup, &dashboard.destination, error);
    const int status = collector ? run_command(EV_DEFAULT, collector, options) : EXIT_TROUBLE;
    collector_free(collector);
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(Arena) arena = arena_new(0);
    g_autoptr(GError) error = NULL;
    Setup setup = {0};
    int status = 0;
    if (!options_parse(&setup.options, arena, argc, argv, &error)) {
        complain("%s\nargotop --help lists the commands and options.", error->message);
        return EXIT_TROUBLE;
    }
    setup.dashboard =
        !setup.options.command && !setup.options.output && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    Guard guard = {.quit = setup.dashboard ? leave_dashboard : leave_command};
    guard_start(&guard, EV_DEFAULT);
    if (setup.options.help)
        options_print_help();
    else if (setup.options.version)
        puts(PACKAGE_STRING);
    else if (preferences_load(&setup.config, arena, &error))
        status = run(&setup, arena, &error);

    if (last_words && !error)
        fail(&error, "%s", last_words);
    // A reader that has had enough, such as head, is no error.
    if (!error && !setup.dashboard && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        fail(&error, "cannot write the output: %s", g_strerror(errno));
    if (error)
        complain("%s", error->message);
    return error ? EXIT_TROUBLE : status;
}
