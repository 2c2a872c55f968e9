// Finds the contexts, and keeps an installation open for each.
#include "engine/roster.h"

#include "engine/parts.h"
#include "util/text.h"

// How long a command waits for the last ones, once another has answered in full.
constexpr int LAGGARD_SECONDS = MINUTE;

struct Roster {
    struct ev_loop *loop;
    Arena *arena;
    InstallationOptions options;
    KindSet needs;
    GPtrArray *members;
    GHashTable *known; // "context\nnamespace" of each installation that is a member
    void (*changed)(void *context);
    void *context;
};

static const GPtrArray *all_contexts(const Roster *roster, GError **error)
{
    if (!roster->options.demo)
        return live_contexts(roster->arena, &roster->options.live, error);
    Backend *demo = demo_open(roster->loop, &(DemoOptions){.apps = 1, .clock = DEMO_CLOCK_PINNED}, error);
    GPtrArray *names = arena_list(roster->arena);
    for (const char *const *name = demo->contexts; *name; name++)
        g_ptr_array_add(names, arena_strdup(roster->arena, *name));
    demo->ops->close(demo);
    return names;
}

static bool take_report(void *context, const Report *report, Deadline deadline);

static void follow(Roster *roster, Installation *installation)
{
    installation_follow(installation, roster->members->len, take_report, roster);
}

static void add_member(Roster *roster, const char *context, const char *namespace)
{
    g_autoptr(GError) error = NULL;
    InstallationOptions options = roster->options;
    options.live.context = context;
    options.live.background = true;
    options.namespace = namespace;
    Member *member = ARENA_NEW(roster->arena, Member, 1);
    member->installation = installation_open(roster->loop, &options, &error);
    member->context =
        arena_strdup(roster->arena, member->installation ? installation_backend(member->installation)->context
                                                         : text_or(context, "-"));
    member->error = error ? text_keep(roster->arena, error->message) : NULL;
    g_ptr_array_add(roster->members, member);
    if (!member->installation)
        return;
    installation_subscribe(member->installation, roster->needs, NULL);
    if (roster->changed)
        follow(roster, member->installation);
}

// The further installations that a context turns out to have.
static void add_neighbours(Roster *roster)
{
    const guint before = roster->members->len;
    for (guint i = 0; i < before; i++) {
        const Member *member = roster->members->pdata[i];
        const Snapshot *snapshot = member->installation ? installation_peek(member->installation) : NULL;
        for (guint n = 0; snapshot && snapshot->namespace && n < snapshot->installations->len; n++) {
            const char *namespace = snapshot->installations->pdata[n];
            g_autofree char *id = g_strconcat(member->context, "\n", namespace, NULL);
            if (g_hash_table_contains(roster->known, id))
                continue;
            g_hash_table_add(roster->known, arena_strdup(roster->arena, id));
            if (!text_is(namespace, snapshot->namespace))
                add_member(roster, member->context, namespace);
        }
    }
}

static bool take_report(void *context, const Report *, Deadline)
{
    Roster *roster = context;
    add_neighbours(roster);
    roster->changed(roster->context);
    return true;
}

// A glob that matches nothing is a mistake, and would leave an installation out unseen.
static const GPtrArray *matching_contexts(const Roster *roster, const GPtrArray *globs, GError **error)
{
    const GPtrArray *all = all_contexts(roster, error);
    GPtrArray *names = arena_list(roster->arena);
    for (guint i = 0; all && i < globs->len; i++) {
        bool matched = false;
        EACH (char, name, all) {
            const bool matches = text_is(globs->pdata[i], name) || text_glob(globs->pdata[i], name);
            if (matches && !g_ptr_array_find(names, name, NULL))
                g_ptr_array_add(names, name);
            matched |= matches;
        }
        if (!matched) {
            fail(error, "no context matches \"%s\"; there are %s", (const char *)globs->pdata[i],
                 text_or(text_join(roster->arena, all, 10), "none"));
            return NULL;
        }
    }
    if (all && !names->len) {
        fail(error, "name the contexts, such as prod-*,staging");
        return NULL;
    }
    if (names->len > MOST_MEMBERS)
        fail(error, "%u contexts match, and argotop opens %d at most", names->len, MOST_MEMBERS);
    return all && names->len <= MOST_MEMBERS ? names : NULL;
}

Roster *roster_open(struct ev_loop *loop, const InstallationOptions *options, const GPtrArray *globs,
                    KindSet needs, GError **error)
{
    Arena *arena = arena_new(KIB);
    Roster *roster = ARENA_NEW(arena, Roster, 1);
    *roster = (Roster){.loop = loop,
                       .arena = arena,
                       .options = *options,
                       .needs = needs,
                       .members = arena_list(arena),
                       .known = arena_map(arena)};
    // One installation's password must not be sent to the Redis of another.
    if (globs)
        roster->options.redis = roster->options.redis_password = NULL;
    const GPtrArray *names =
        globs ? matching_contexts(roster, globs, error) : arena_list_of(arena, options->live.context);
    bool any = false;
    for (guint i = 0; names && i < names->len; i++) {
        add_member(roster, names->pdata[i], options->namespace);
        any |= ((const Member *)roster->members->pdata[i])->installation != NULL;
    }
    if (names && !any)
        fail(error, "%s", ((const Member *)roster->members->pdata[0])->error);
    if (!any)
        arena_free(arena);
    return any ? roster : NULL;
}

void roster_close(Roster *roster)
{
    if (!roster)
        return;
    EACH (const Member, member, roster->members)
        installation_close(member->installation);
    arena_free(roster->arena);
}

const GPtrArray *roster_members(const Roster *roster)
{
    return roster->members;
}

void roster_await(Roster *roster)
{
    gint64 deadline = g_get_monotonic_time() + LONGEST_WAIT * G_TIME_SPAN_SECOND;
    for (;;) {
        Installation *loading = NULL;
        add_neighbours(roster);
        EACH (const Member, member, roster->members) {
            if (member->installation && installation_is_loading(member->installation))
                loading = member->installation;
            else if (member->installation && snapshot_has(installation_peek(member->installation), KIND_APP))
                deadline = MIN(deadline, g_get_monotonic_time() + LAGGARD_SECONDS * G_TIME_SPAN_SECOND);
        }
        if (!loading || deadline_passed(deadline))
            break;
        installation_turn(loading);
    }
    EACH (const Member, member, roster->members)
        if (member->installation)
            installation_give_up(member->installation);
}

void roster_follow(Roster *roster, void (*changed)(void *context), void *context)
{
    roster->changed = changed;
    roster->context = context;
    EACH (const Member, member, roster->members)
        if (member->installation)
            follow(roster, member->installation);
}

void roster_take_back(Roster *roster, Installation *installation)
{
    installation_pause(installation, false);
    installation_allow_login(installation, false);
    follow(roster, installation);
}
