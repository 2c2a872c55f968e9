// Starts curses, and restores the terminal on exit, on a signal and for a plugin.
#include "tui/terminal.h"

#include "tui/canvas.h"
#include "tui/keyboard.h"
#include "util/text.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define MODES_ON "\033[?2004h\033[?1000h\033[?1006h" // bracketed paste, and the mouse
#define MODES_OFF "\033[?1006l\033[?1000l\033[?2004l"
#define SCREEN_OFF "\033[m\033[?1l\033>\033[?25h\033[?1049l"

constexpr int COPY_LIMIT = 512 * KIB;
constexpr int SIGNAL_STATUS = 128;

static const int LOOP_SIGNALS[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGINT, SIGTERM, SIGHUP};
static const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGTRAP,   SIGQUIT, SIGALRM,
                                    SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGSYS,  SIGVTALRM, SIGPROF, SIGIO};

struct Terminal {
    Keyboard keyboard;
    bool ascii, ours, lent;
    SCREEN *screen;
    ev_io input;
    ev_signal signals[G_N_ELEMENTS(LOOP_SIGNALS)];
    ev_timer recheck;
    int status;
};

// For the handler of fatal signals, which may use nothing else.
static struct termios original_mode;
static struct sigaction original_actions[NSIG];

static void send_text(const char *text)
{
    for (ssize_t written = 0; *text && written >= 0; text += MAX(written, 0))
        written = write(STDOUT_FILENO, text, strlen(text));
}

// A job in the background would be stopped for touching the terminal, even one that was only told to end.
static bool is_in_background(void)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void on_fatal_signal(int number)
{
    if (original_actions[number].sa_handler == SIG_IGN)
        return;
    if (!is_in_background()) {
        send_text(MODES_OFF SCREEN_OFF);
        tcsetattr(STDIN_FILENO, TCSANOW, &original_mode);
    }
    sigaction(number, &original_actions[number], NULL);
    raise(number);
}

Rect terminal_size(const Terminal *terminal)
{
    return terminal->screen ? (Rect){.x = 0, .y = 0, .width = COLS, .height = LINES}
                            : (Rect){.x = 0, .y = 0, .width = 80, .height = 24};
}

// Under kubectl exec the size is 0x0 until its first message arrives.
static void follow_size(Terminal *terminal)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(MIN(size.ws_row, MOST_ROWS), MIN(size.ws_col, MOST_SCREEN_COLUMNS));
    clearok(curscr, TRUE);
    terminal->keyboard.handle(terminal->keyboard.context, &(Input){.type = INPUT_RESIZE});
}

static void give_back(Terminal *terminal)
{
    if (!terminal->ours)
        return;
    terminal->ours = false;
    ev_io_stop(EV_DEFAULT, &terminal->input);
    send_text(MODES_OFF);
    endwin();
}

static void recheck_soon(Terminal *terminal)
{
    ev_timer_stop(EV_DEFAULT, &terminal->recheck);
    ev_timer_set(&terminal->recheck, 0.2, 0);
    ev_timer_start(EV_DEFAULT, &terminal->recheck);
}

static void take_over(Terminal *terminal)
{
    // No signal says that a running job has come to the foreground.
    if (is_in_background()) {
        terminal->ours = false;
        ev_io_stop(EV_DEFAULT, &terminal->input);
        recheck_soon(terminal);
        return;
    }
    terminal->ours = true;
    reset_prog_mode();
    send_text(MODES_ON);
    ev_io_start(EV_DEFAULT, &terminal->input);
    follow_size(terminal);
}

void terminal_lend(void *context)
{
    Terminal *terminal = context;
    terminal->lent = true;
    give_back(terminal);
}

void terminal_reclaim(void *context)
{
    Terminal *terminal = context;
    terminal->lent = false;
    take_over(terminal);
}

void terminal_suspend(Terminal *terminal)
{
    give_back(terminal);
    ev_signal *stop = &terminal->signals[1];
    ev_signal_stop(EV_DEFAULT, stop);
    // To the whole group, as the key would, so that `kubectl argotop` or a wrapper script stops too.
    kill(0, SIGTSTP);
    ev_signal_start(EV_DEFAULT, stop);
    if (!terminal->lent)
        take_over(terminal);
}

static void on_signal(struct ev_loop *loop, ev_signal *watcher, int)
{
    Terminal *terminal = watcher->data;
    if (watcher->signum == SIGTSTP) {
        terminal_suspend(terminal);
    } else if (watcher->signum != SIGWINCH && watcher->signum != SIGCONT) {
        terminal->status = SIGNAL_STATUS + watcher->signum;
        ev_break(loop, EVBREAK_ALL);
    } else if (terminal->ours) {
        take_over(terminal);
    }
}

static void on_recheck(struct ev_loop *, ev_timer *timer, int)
{
    struct winsize size;
    Terminal *terminal = timer->data;
    if (!terminal->ours && !terminal->lent)
        take_over(terminal);
    else if (terminal->ours && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col &&
             (size.ws_col != COLS || size.ws_row != LINES))
        follow_size(terminal);
}

static void on_readable(struct ev_loop *loop, ev_io *watcher, int)
{
    Terminal *terminal = watcher->data;
    struct pollfd state = {.fd = STDIN_FILENO, .events = POLLIN};
    // A terminal that has gone away is readable for ever, and has nothing to read.
    if (!keyboard_read(&terminal->keyboard) && poll(&state, 1, 0) > 0 &&
        state.revents & (POLLHUP | POLLERR | POLLNVAL)) {
        terminal->status = SIGNAL_STATUS + SIGHUP;
        ev_break(loop, EVBREAK_ALL);
    }
}

Terminal *terminal_new(void (*handle)(void *context, const Input *input), void *context, bool ascii)
{
    Terminal *terminal = g_new(Terminal, 1);
    *terminal = (Terminal){.keyboard = {.handle = handle, .context = context}, .ascii = ascii};
    return terminal;
}

// A container has no locale, and yet the terminal at the other end of kubectl exec speaks UTF-8.
static bool choose_locale(void)
{
    const bool named = !text_is_empty(g_getenv("LC_ALL")) || !text_is_empty(g_getenv("LC_CTYPE")) ||
                       !text_is_empty(g_getenv("LANG"));
    if (!named || !setlocale(LC_CTYPE, ""))
        setlocale(LC_CTYPE, "C.UTF-8");
    return text_is(nl_langinfo(CODESET), "UTF-8");
}

// Asked first, because a newterm that fails leaks its screen.
static bool is_described(const char *type)
{
    int status;
    return !text_is_empty(type) && setupterm(type, STDOUT_FILENO, &status) == OK &&
           del_curterm(cur_term) == OK;
}

static SCREEN *open_screen(void)
{
    const char *const types[] = {g_getenv("TERM"), "xterm-256color", "xterm", "vt100"};
    // The size is ours to set: COLUMNS and LINES would pin it, and the terminal's own may be past the limit.
    use_env(FALSE);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (is_described(types[i]))
            return newterm(types[i], stdout, stdin);
    return NULL;
}

bool terminal_start(Terminal *terminal, GError **error)
{
    if (text_is(g_getenv("TERM"), "dumb"))
        return fail(error, "a dumb terminal cannot show the dashboard; argotop overview prints it once");
    canvas_use_ascii(!choose_locale() || terminal->ascii);
    tcgetattr(STDIN_FILENO, &original_mode);
    // Before curses starts, so that it installs no handlers of its own.
    for (size_t i = 0; i < G_N_ELEMENTS(LOOP_SIGNALS); i++) {
        ev_signal_init(&terminal->signals[i], on_signal, LOOP_SIGNALS[i]);
        terminal->signals[i].data = terminal;
        ev_signal_start(EV_DEFAULT, &terminal->signals[i]);
    }
    if (!(terminal->screen = open_screen()))
        return fail(error, "there is no description of this terminal, nor of xterm; install ncurses-base or "
                           "set TERMINFO_DIRS");
    for (size_t i = 0; i < G_N_ELEMENTS(FATAL_SIGNALS); i++)
        sigaction(FATAL_SIGNALS[i], &(struct sigaction){.sa_handler = on_fatal_signal},
                  &original_actions[FATAL_SIGNALS[i]]);
    raw();
    noecho();
    nonl();
    typeahead(-1);
    curs_set(0);
    def_prog_mode();
    ev_io_init(&terminal->input, on_readable, STDIN_FILENO, EV_READ);
    ev_set_priority(&terminal->input, EV_MAXPRI);
    ev_init(&terminal->recheck, on_recheck);
    terminal->input.data = terminal->recheck.data = terminal;
    recheck_soon(terminal);
    take_over(terminal);
    return true;
}

bool terminal_is_ours(const Terminal *terminal)
{
    return terminal->ours;
}

int terminal_free(Terminal *terminal)
{
    give_back(terminal);
    for (size_t i = 0; terminal->screen && i < G_N_ELEMENTS(FATAL_SIGNALS); i++)
        sigaction(FATAL_SIGNALS[i], &original_actions[FATAL_SIGNALS[i]], NULL);
    if (terminal->screen)
        delscreen(terminal->screen);
    for (size_t i = 0; i < G_N_ELEMENTS(LOOP_SIGNALS); i++)
        ev_signal_stop(EV_DEFAULT, &terminal->signals[i]);
    ev_timer_stop(EV_DEFAULT, &terminal->recheck);
    const int status = terminal->status;
    g_free(terminal);
    return status;
}

bool terminal_copy(const char *text)
{
    if (strlen(text) > COPY_LIMIT)
        return false;
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    g_autofree char *sequence = g_strconcat("\033]52;c;", encoded, "\a", NULL);
    send_text(sequence);
    return true;
}
