// Keeps three sums for each app, so that its memory does not grow with the number of lines.
#include "collect/logs/ledger.h"

#include "util/text.h"

// The recent window is the first two together.
typedef enum { SUM_EARLIER, SUM_CURRENT, SUM_WATCHED, SUM_COUNT } Sum;

// Lines have whole seconds, and the pod's clock is not quite the API server's.
constexpr int OVERLAP_SECONDS = 3;

typedef struct {
    char *object;
    Work sums[SUM_COUNT];
} Account;

struct Ledger {
    GHashTable *accounts; // by the app's key
    double since[SUM_COUNT], heard[SUM_COUNT];
    double heard_until;
    // The place in the log: its latest second, and how many lines of that were added.
    double second;
    int lines_of_second;
    bool repeating; // the reading has not reached that place yet
    int repeats;    // of that second
    bool overflowed;
};

static void free_account(void *data)
{
    Account *account = data;
    g_free(account->object);
    g_free(account);
}

Ledger *ledger_new(double now)
{
    const double start = floor(now), backlog_start = start - COSTS_STEP;
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_account),
        .since = {[SUM_EARLIER] = backlog_start, [SUM_CURRENT] = start, [SUM_WATCHED] = start},
        .heard_until = backlog_start,
        .second = backlog_start,
    };
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    g_hash_table_unref(ledger->accounts);
    g_free(ledger);
}

static void step_account(void *, void *value, void *)
{
    Account *account = value;
    account->sums[SUM_EARLIER] = account->sums[SUM_CURRENT];
    account->sums[SUM_CURRENT] = (Work){};
}

static void step(Ledger *ledger)
{
    g_hash_table_foreach(ledger->accounts, step_account, NULL);
    ledger->since[SUM_EARLIER] = ledger->since[SUM_CURRENT];
    ledger->since[SUM_CURRENT] += COSTS_STEP;
    ledger->heard[SUM_EARLIER] = ledger->heard[SUM_CURRENT];
    ledger->heard[SUM_CURRENT] = 0;
}

// After a long pause, two steps leave nothing of the old window.
static void move_window(Ledger *ledger, double now)
{
    const double steps = floor((now - ledger->since[SUM_CURRENT]) / COSTS_STEP);
    ledger->since[SUM_CURRENT] += fmax(0, steps - 2) * COSTS_STEP;
    for (int i = 0; i < 2 && i < steps; i++)
        step(ledger);
}

double ledger_rewind(Ledger *ledger, double now)
{
    move_window(ledger, now);
    if (ledger->heard_until < ledger->since[SUM_EARLIER])
        ledger_skip(ledger, ledger->since[SUM_EARLIER]);
    ledger->repeating = true;
    ledger->repeats = 0;
    return ledger->heard_until - OVERLAP_SECONDS;
}

// Moves the place on, unless the line stands before it.
static bool is_new(Ledger *ledger, double second)
{
    if (ledger->repeating && second < ledger->second)
        return false;
    if (ledger->repeating && second == ledger->second && ledger->repeats++ < ledger->lines_of_second)
        return false;
    ledger->repeating = false;
    ledger->lines_of_second =
        second > ledger->second ? 1 : ledger->lines_of_second + (second == ledger->second);
    ledger->second = fmax(ledger->second, second);
    return true;
}

static Account *account_of(Ledger *ledger, const char *app, guint most_apps)
{
    Account *account = g_hash_table_lookup(ledger->accounts, app);
    if (!account && g_hash_table_size(ledger->accounts) < most_apps) {
        account = g_new0(Account, 1);
        g_hash_table_insert(ledger->accounts, g_strdup(app), account);
    }
    ledger->overflowed |= !account;
    return account;
}

void ledger_add(Ledger *ledger, const WorkLine *line, double now, guint most_apps)
{
    move_window(ledger, now);
    Account *account = is_new(ledger, floor(line->time)) ? account_of(ledger, line->app, most_apps) : NULL;
    if (!account)
        return;
    if (line->object) {
        g_free(account->object);
        account->object = g_strdup(line->object);
    }
    const Sum recent = line->time < ledger->since[SUM_CURRENT] ? SUM_EARLIER : SUM_CURRENT;
    work_add(&account->sums[recent], &line->work, 1);
    if (line->time >= ledger->since[SUM_WATCHED])
        work_add(&account->sums[SUM_WATCHED], &line->work, 1);
}

double ledger_latest(const Ledger *ledger)
{
    return ledger->second;
}

void ledger_hear(Ledger *ledger, double until)
{
    move_window(ledger, until);
    for (Sum sum = 0; sum < SUM_COUNT; sum++) {
        const double end = sum == SUM_EARLIER ? fmin(until, ledger->since[SUM_CURRENT]) : until;
        ledger->heard[sum] += fmax(0, end - fmax(ledger->heard_until, ledger->since[sum]));
    }
    ledger->heard_until = fmax(ledger->heard_until, until);
}

void ledger_skip(Ledger *ledger, double until)
{
    const double second = floor(until);
    ledger->heard_until = fmax(ledger->heard_until, second);
    if (second > ledger->second) {
        ledger->second = second;
        ledger->lines_of_second = 0;
    }
}

static AppWork *work_of(Arena *arena, const char *app, const Account *account)
{
    AppWork *work = ARENA_NEW(arena, AppWork, 1);
    *work = (AppWork){
        .app = arena_strdup(arena, app),
        .object = arena_strdup(arena, account->object),
        .work = {[PERIOD_RECENT] = account->sums[SUM_EARLIER], [PERIOD_WATCHED] = account->sums[SUM_WATCHED]},
    };
    work_add(&work->work[PERIOD_RECENT], &account->sums[SUM_CURRENT], 1);
    return work;
}

WorkLog *ledger_publish(Ledger *ledger, const char *key, double now)
{
    move_window(ledger, now);
    WorkLog *log = RECORD_NEW(WorkLog, g_hash_table_size(ledger->accounts) * sizeof(AppWork), NULL, key);
    GPtrArray *apps = arena_list(log->record.arena);
    GHashTableIter accounts;
    void *app, *account;
    g_hash_table_iter_init(&accounts, ledger->accounts);
    while (g_hash_table_iter_next(&accounts, &app, &account))
        g_ptr_array_add(apps, work_of(log->record.arena, app, account));
    *log = (WorkLog){
        .record = log->record,
        .apps = apps,
        .since = {[PERIOD_RECENT] = ledger->since[SUM_EARLIER],
                  [PERIOD_WATCHED] = ledger->since[SUM_WATCHED]},
        .heard = {[PERIOD_RECENT] = ledger->heard[SUM_EARLIER] + ledger->heard[SUM_CURRENT],
                  [PERIOD_WATCHED] = ledger->heard[SUM_WATCHED]},
        .heard_until = ledger->heard_until,
        .overflowed = ledger->overflowed,
    };
    return log;
}
