// Wiring: options and config, an installation, and then the dashboard or a command.
#include "cli/guard.h"
#include "cli/preferences.h"
#include "cli/print.h"
#include "cli/run.h"
#include "tui/dashboard.h"
#include "view/pages/installations.h"
#include "view/pages/timeline.h"

#include <errno.h>
#include <ev.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int DEFAULT_INTERVAL = 5;
constexpr int DEFAULT_TIMEOUT = 15;
constexpr int DEFAULT_PATIENCE = 45;
constexpr int DEFAULT_KEEP = 7 * DAY;

typedef struct {
    Options options;
    Preferences config;
    bool dashboard;
} Setup;

static double first_known(double a, double b)
{
    return isnan(a) ? b : a;
}

// A command about one app need not wait for the list of all.
static const char *only_app(const Options *options)
{
    const Command *command = options->command;
    if (!command || options->arguments->len != 1 ||
        (command->arguments != ARGUMENTS_APP && command->run != run_wait))
        return NULL;
    const char *title = options->arguments->pdata[0], *slash = strchr(title, '/');
    return slash ? slash + 1 : title;
}

static bool records_alone(const Options *options)
{
    return options->command && options->command->run == run_record;
}

static DemoOptions demo_options(const Setup *setup)
{
    const Options *options = &setup->options;
    const bool pinned = text_is(g_getenv("ARGOTOP_DEMO_CLOCK"), "pinned");
    return (DemoOptions){
        .scenario = text_or(options->demo, NULL),
        .seed = options->seed == NONE ? 1 : (uint32_t)options->seed,
        .apps = MAX(options->demo_apps, 0),
        .steps = MAX(options->demo_steps, 0),
        .clock = !setup->dashboard && !(records_alone(options) && isnan(options->duration))
                     ? DEMO_CLOCK_RUSHED
                 : pinned ? DEMO_CLOCK_PINNED
                          : DEMO_CLOCK_REAL,
        .watched = records_alone(options) ||
                   (options->command && text_is(options->command->name, "timeline") && options->duration > 0),
    };
}

static InstallationOptions installation_options(const Setup *setup, const DemoOptions *demo)
{
    const Options *options = &setup->options;
    return (InstallationOptions){
        .demo = options->demo ? demo : NULL,
        .live = {.kubeconfig = options->kubeconfig,
                 .context = options->context,
                 .as = options->as,
                 .as_groups = (const char *const *)options->as_groups->pdata,
                 .request_timeout = options->request_timeout == 0
                                        ? DAY
                                        : first_known(options->request_timeout, DEFAULT_TIMEOUT)},
        .namespace = options->namespace,
        .redis = options->redis,
        .redis_password = text_or(g_getenv("ARGOTOP_REDIS_PASSWORD"), NULL),
        .only_app = only_app(options),
        .read_only = options->read_only,
        .write = options->write,
        .read_only_globs = setup->config.read_only,
        .ignores = options->ignores,
        .replay = options->replay,
        .record = records_alone(options) ? options->arguments->pdata[0] : options->record,
        .keep = first_known(options->keep, DEFAULT_KEEP),
        .journals = setup->dashboard || records_alone(options) ||
                    (options->command && options->command->page == &TIMELINE_PAGE),
        .saveable = setup->dashboard,
        .headless = !setup->dashboard,
        .cluster_contexts = setup->config.cluster_contexts,
        .config_path = setup->config.path,
        .interval = first_known(options->interval,
                                first_known(setup->config.interval, options->demo ? 2 : DEFAULT_INTERVAL)),
        .patience = first_known(options->duration, DEFAULT_PATIENCE),
    };
}

static bool lists_installations(const Options *options)
{
    return options->command && options->command->page == &INSTALLATIONS_PAGE;
}

// The config file's list is for the dashboard and for `installations`, unless an option names one place.
static const GPtrArray *context_globs(const Setup *setup, Arena *arena)
{
    const Options *options = &setup->options;
    if (options->contexts)
        return text_split_globs(arena, options->contexts);
    if (options->demo)
        return lists_installations(options) && !options->context ? arena_list_of(arena, "*") : NULL;
    const bool applies = (setup->dashboard || lists_installations(options)) && !options->context &&
                         !options->redis && !options->replay && !options->record && !options->kubeconfig;
    return applies && setup->config.contexts->len ? setup->config.contexts : NULL;
}

// Why the guard has ended the dashboard, to be said once the terminal is restored.
static char *last_words;

static void leave_dashboard(struct ev_loop *loop, const char *reason)
{
    last_words = last_words ? last_words : g_strdup(reason);
    ev_break(loop, EVBREAK_ALL);
}

static void leave_command(struct ev_loop *, const char *reason)
{
    complain("%s", reason);
    exit(EXIT_TROUBLE);
}

static int run(Setup *setup, Arena *arena, GError **error)
{
    const Options *options = &setup->options;
    g_ptr_array_extend(options->ignores, setup->config.ignores, NULL, NULL);
    const DemoOptions demo = demo_options(setup);
    const DashboardOptions dashboard = {
        .installation = installation_options(setup, &demo),
        .contexts = context_globs(setup, arena),
        .at = options->at,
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
        return page ? print_page(&(View){.arena = arena, .place = {.page = page}}, options) : EXIT_TROUBLE;
    }
    if (options->command && (dashboard.contexts || lists_installations(options)))
        return run_across(&dashboard.installation, dashboard.contexts, options, error);
    if (dashboard.contexts || options->record) {
        fail(error, options->record
                        ? "without a terminal, the command is: argotop record FILE"
                        : "without a terminal, --contexts needs a command: installations, doctor or apps");
        return EXIT_TROUBLE;
    }
    Installation *installation = installation_open(EV_DEFAULT, &dashboard.installation, error);
    const int status = installation ? run_command(installation, options) : EXIT_TROUBLE;
    installation_close(installation);
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    // Under ulimit -f a write is to fail, as on a full disk.
    signal(SIGXFSZ, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
    // Left to itself, glibc raises this, and then lists that come and go leave holes among the records.
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
#endif
    g_autoptr(Arena) arena = arena_new(0);
    g_autoptr(GError) error = NULL;
    Setup setup = {};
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
