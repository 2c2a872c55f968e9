// Entries with the same id grow together while they come close in time.
#include "analysis/timeline/chronicle.h"

#include "util/text.h"

// Apps hear of a commit one by one, within the three minutes of a poll. An entry that never closed would
// hide when things began.
constexpr int COMMIT_PAUSE = 5 * MINUTE;
constexpr int USUAL_PAUSE = MINUTE;
constexpr int PAUSES_IN_A_SPAN = 3;

Chronicle *chronicle_new(Arena *arena)
{
    Chronicle *chronicle = ARENA_NEW(arena, Chronicle, 1);
    *chronicle = (Chronicle){.arena = arena, .entries = arena_list(arena), .by_id = arena_map(arena)};
    return chronicle;
}

bool happening_absorbs(const Happening *entry, double at)
{
    const double pause =
        entry->kind == HAPPENED_COMMIT || entry->kind == HAPPENED_SYNC ? COMMIT_PAUSE : USUAL_PAUSE;
    return entry->tail && at >= entry->at - pause && at <= entry->last_at + pause &&
           fmax(entry->last_at, at) - fmin(entry->at, at) <= PAUSES_IN_A_SPAN * pause;
}

bool happening_is_notable(const Happening *entry)
{
    const HappeningKind kind = entry->kind;
    const bool routine = kind == HAPPENED_COMMIT || kind == HAPPENED_SYNC || kind == HAPPENED_STATE ||
                         kind == HAPPENED_APP ||
                         (kind == HAPPENED_SCALE && g_str_has_prefix(entry->lead, HPA_LEAD));
    return !routine || entry->gravity >= GRAVITY_WARNING;
}

static Happening *begin_entry(Chronicle *chronicle, Happening change)
{
    Happening *entry = ARENA_NEW(chronicle->arena, Happening, 1);
    *entry = change;
    entry->id = text_or(change.id, change.lead);
    entry->last_at = change.at;
    entry->ended_at = NAN;
    entry->members = arena_list(chronicle->arena);
    g_ptr_array_add(chronicle->entries, entry);
    return entry;
}

Happening *chronicle_add(Chronicle *chronicle, Happening change, const char *member)
{
    GPtrArray *alike = arena_list_at(chronicle->arena, chronicle->by_id, change.id);
    Happening *entry = NULL;
    for (guint i = alike->len; !entry && i-- > 0;)
        entry = happening_absorbs(alike->pdata[i], change.at) ? alike->pdata[i] : NULL;
    if (!entry)
        g_ptr_array_add(alike, entry = begin_entry(chronicle, change));
    entry->at = fmin(entry->at, change.at);
    entry->last_at = fmax(entry->last_at, change.at);
    GPtrArray *members = (GPtrArray *)entry->members;
    // What one app has done twice stands side by side.
    if (member && !(members->len && text_is(members->pdata[members->len - 1], member))) {
        entry->count++;
        if (members->len < MOST_MEMBERS_KEPT)
            g_ptr_array_add(members, (char *)member);
    }
    return entry;
}

void chronicle_note(Chronicle *chronicle, Happening change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    change.lead = arena_vprintf(chronicle->arena, format, arguments);
    va_end(arguments);
    begin_entry(chronicle, change);
}

const char *happening_kind_name(HappeningKind kind)
{
    static const char *const NAMES[HAPPENED_COUNT] = {
        [HAPPENED_WATCHING] = "watching", [HAPPENED_FINDING] = "finding", [HAPPENED_COMMIT] = "commit",
        [HAPPENED_SYNC] = "sync",         [HAPPENED_STATE] = "state",     [HAPPENED_APP] = "app",
        [HAPPENED_POD] = "pod",           [HAPPENED_OWNER] = "owner",     [HAPPENED_SETTING] = "setting",
        [HAPPENED_SCALE] = "scale",       [HAPPENED_REQUEST] = "request",
    };
    return NAMES[kind];
}

static const char *name_members(Arena *arena, const Fleet *fleet, const Happening *entry)
{
    if (entry->count != 1 || !entry->members->len)
        return text_count(arena, entry->count, entry->about_clusters ? "cluster" : "app");
    const char *member = entry->members->pdata[0];
    const Cluster *cluster = entry->about_clusters ? fleet_cluster(fleet, member) : NULL;
    const Record app = app_names(arena, member);
    return !entry->about_clusters ? app_title(&app, fleet->snapshot->namespace)
           : cluster              ? text_or(cluster->name, member)
                                  : member;
}

const char *happening_subject(Arena *arena, const Fleet *fleet, const Happening *entry)
{
    return entry->subject ? entry->subject : name_members(arena, fleet, entry);
}

const char *happening_text(Arena *arena, const Fleet *fleet, const Happening *entry)
{
    return entry->tail
               ? arena_printf(arena, "%s%s%s", entry->lead, name_members(arena, fleet, entry), entry->tail)
               : entry->lead;
}
