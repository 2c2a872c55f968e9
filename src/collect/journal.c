// An entry that grows or ends is replaced by a copy, as every record is.
#include "collect/journal.h"

#include "model/model.h"
#include "util/text.h"

// Past this, the oldest entries lose the names of their members.
constexpr int MOST_MEMBERS = 20000;

#define WATCH_ID "watch"
#define BLIND_ID "blind"

struct Journal {
    Connection *connection;
    GHashTable *latest; // the key of the last entry with each id
    uint64_t count;
    double now; // of the report that is being taken
};

Journal *journal_new(Connection *connection)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){.connection = connection,
                         .latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return journal;
}

void journal_free(Journal *journal)
{
    if (journal)
        g_hash_table_unref(journal->latest);
    g_free(journal);
}

static bool is_open(const Happening *entry)
{
    return entry->lasts && isnan(entry->ended_at);
}

// For a walk that replaces some.
static GPtrArray *copy_entries(const Journal *journal)
{
    return g_ptr_array_copy((GPtrArray *)model_list(journal->connection->model, KIND_HAPPENING), NULL, NULL);
}

static const Happening *latest_with(const Journal *journal, const char *id)
{
    const char *key = g_hash_table_lookup(journal->latest, id);
    return key ? model_get(journal->connection->model, KIND_HAPPENING, key) : NULL;
}

static const Happening *lasting_with(const Journal *journal, const char *id)
{
    const Happening *entry = latest_with(journal, id);
    return entry && is_open(entry) ? entry : NULL;
}

// One that has a key replaces the entry with that key.
static void put(Journal *journal, Happening entry)
{
    g_autofree char *new_key = g_strdup_printf("%012" G_GUINT64_FORMAT, journal->count += !entry.record.key);
    Happening *copy = RECORD_NEW(Happening, 128, NULL, text_or(entry.record.key, new_key));
    Arena *arena = (entry.record = copy->record).arena;
    GPtrArray *members = arena_list(arena);
    for (guint i = 0; entry.members && i < entry.members->len; i++)
        g_ptr_array_add(members, arena_strdup(arena, entry.members->pdata[i]));
    *copy = entry;
    copy->members = members;
    copy->noted_at = entry.noted_at > 0 ? entry.noted_at : journal->now;
    const char **texts[] = {&copy->id, &copy->subject, &copy->lead, &copy->tail};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    const char *known = g_hash_table_lookup(journal->latest, copy->id);
    if (!known || strcmp(known, copy->record.key) < 0)
        g_hash_table_insert(journal->latest, g_strdup(copy->id), g_strdup(copy->record.key));
    connection_put(journal->connection, KIND_HAPPENING, copy);
}

static void end(Journal *journal, const Happening *entry, double time)
{
    Happening ended = *entry;
    ended.ended_at = time;
    put(journal, ended);
}

static void take_change(Journal *journal, const Happening *change)
{
    const Happening *earlier = latest_with(journal, change->id);
    if (!earlier || !happening_absorbs(earlier, change->at)) {
        put(journal, *change);
        return;
    }
    g_autoptr(Arena) scratch = arena_new(0);
    GPtrArray *members = arena_list(scratch);
    GHashTable *known = arena_map(scratch);
    Happening grown = *earlier;
    EACH (char, member, earlier->members)
        if (g_hash_table_add(known, member))
            g_ptr_array_add(members, member);
    grown.count += change->count;
    EACH (char, member, change->members) {
        if (!g_hash_table_add(known, member))
            grown.count--;
        else if (members->len < MOST_MEMBERS_KEPT)
            g_ptr_array_add(members, member);
    }
    // What has happened to the same ones again is news, and no part of the first time.
    if (grown.count == earlier->count && change->count == earlier->count) {
        put(journal, *change);
        return;
    }
    grown.members = members;
    grown.last_at = fmax(earlier->last_at, change->last_at);
    put(journal, grown);
}

// It keeps the evidence of its worst moment.
static void take_finding(Journal *journal, const Finding *finding)
{
    const Happening *open = lasting_with(journal, finding->id);
    const Gravity gravity = finding->severity == SEVERITY_CRITICAL  ? GRAVITY_CRITICAL
                            : finding->severity == SEVERITY_WARNING ? GRAVITY_WARNING
                                                                    : GRAVITY_PLAIN;
    const int count = finding->apps ? (int)finding->apps->len : 0;
    if (open && (gravity < open->gravity || (gravity == open->gravity && count <= open->count)))
        return;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (int i = 0; i < MIN(count, MOST_MEMBERS_KEPT); i++)
        g_ptr_array_add(members, (char *)((const FleetApp *)finding->apps->pdata[i])->app->record.key);
    const Happening *ended = open ? NULL : latest_with(journal, finding->id);
    const double at = open ? open->at : fmax(finding->since, ended ? ended->ended_at : NAN);
    put(journal, CHANGE(HAPPENED_FINDING, at, .record.key = open ? open->record.key : NULL,
                        .noted_at = open ? open->noted_at : 0, .id = finding->id, .gravity = gravity,
                        .subject = finding->rule->name, .lead = finding->evidence, .last_at = at,
                        .ended_at = NAN, .members = members, .count = count, .lasts = true));
}

// A finding that can no longer be checked has not been seen to end.
static bool is_over(const Happening *entry, const Diagnosis *diagnosis)
{
    if (entry->kind != HAPPENED_FINDING || !isnan(entry->ended_at) ||
        g_hash_table_contains(diagnosis->seen, entry->id))
        return false;
    EACH (const Unchecked, unchecked, diagnosis->unchecked)
        if (text_is(unchecked->rule->name, entry->subject))
            return false;
    return true;
}

static void take_findings(Journal *journal, const Fleet *fleet, const Diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) entries = copy_entries(journal);
    EACH (const Happening, entry, entries)
        if (is_over(entry, diagnosis))
            end(journal, entry, fleet->now);
    EACH (const Finding, finding, diagnosis->findings)
        take_finding(journal, finding);
}

static bool is_unseen(const Record *sighting, const void *seen)
{
    return !g_hash_table_contains((GHashTable *)seen, sighting->key);
}

static void take_sightings(const Journal *journal, const Diagnosis *diagnosis)
{
    Model *model = journal->connection->model;
    GHashTableIter all;
    model_sweep(model, KIND_SIGHTING, is_unseen, diagnosis->seen);
    g_hash_table_iter_init(&all, diagnosis->seen);
    for (void *value; g_hash_table_iter_next(&all, NULL, &value);) {
        const Finding *finding = value;
        const Sighting *known = model_get(model, KIND_SIGHTING, finding->id);
        if (known && known->since == finding->since)
            continue;
        Sighting *sighting = RECORD_NEW(Sighting, 0, NULL, finding->id);
        sighting->since = finding->since;
        connection_put(journal->connection, KIND_SIGHTING, sighting);
    }
}

static void begin_watch(Journal *journal, const char *id, double now, const char *text)
{
    put(journal, CHANGE(HAPPENED_WATCHING, now, .id = id, .subject = "argotop", .lead = text, .last_at = now,
                        .ended_at = NAN, .gravity = text_is(id, BLIND_ID) ? GRAVITY_WARNING : GRAVITY_PLAIN,
                        .lasts = true));
}

static void take_sight(Journal *journal, const Fleet *fleet)
{
    const Source *apps = &fleet->snapshot->sources[KIND_APP];
    const Happening *blind = lasting_with(journal, BLIND_ID);
    g_autofree char *text = g_strconcat("the apps cannot be read: ", apps->error, NULL);
    if (apps->state == SOURCE_OK && !lasting_with(journal, WATCH_ID))
        begin_watch(journal, WATCH_ID, fleet->now, "argotop watches from here on");
    if (apps->state == SOURCE_OK && blind)
        end(journal, blind, fleet->now);
    else if (apps->error && !blind)
        begin_watch(journal, BLIND_ID, fleet->now, text);
}

static void note_dropped(Journal *journal, double time)
{
    const Happening *earlier = latest_with(journal, DROPPED_ID);
    time = fmax(time, earlier ? earlier->at : NAN);
    put(journal, CHANGE(HAPPENED_WATCHING, time, .record.key = earlier ? earlier->record.key : NULL,
                        .id = DROPPED_ID, .subject = "argotop", .gravity = GRAVITY_WARNING, .last_at = time,
                        .lead = "up to here entries were dropped; a replay has them at their time",
                        .noted_at = time, .ended_at = NAN));
}

// A morning's syncs must not push the night's outage out.
static void keep_bounds(Journal *journal)
{
    g_autoptr(GPtrArray) entries = copy_entries(journal);
    guint members = 0, notable = 0;
    double dropped_at = NAN;
    for (guint i = entries->len; i-- > 0;) {
        Happening entry = *(const Happening *)entries->pdata[i];
        const bool stays = entries->len - i <= MOST_HAPPENINGS || is_open(&entry) ||
                           text_is(entry.id, DROPPED_ID) ||
                           (happening_is_notable(&entry) && ++notable <= MOST_OLDER_NOTABLE);
        members += entry.members->len;
        if (!stays) {
            dropped_at = fmax(dropped_at, entry.noted_at);
            if (text_is(g_hash_table_lookup(journal->latest, entry.id), entry.record.key))
                g_hash_table_remove(journal->latest, entry.id);
            connection_remove(journal->connection, KIND_HAPPENING, entry.record.key);
        } else if (members > MOST_MEMBERS && entry.members->len > 1) {
            entry.members = NULL;
            put(journal, entry);
        }
    }
    if (!isnan(dropped_at))
        note_dropped(journal, dropped_at);
}

// Of a time in which argotop was paused or suspended, nothing is known: not even that a finding went on.
static void cut_short(Journal *journal)
{
    g_autoptr(GPtrArray) entries = copy_entries(journal);
    EACH (const Happening, entry, entries) {
        Happening cut = *entry;
        cut.cut_short = true;
        if (is_open(entry))
            end(journal, &cut, journal->now);
    }
}

void journal_inherit(Journal *journal, const Snapshot *last)
{
    EACH (const Happening, earlier, snapshot_list(last, KIND_HAPPENING)) {
        Happening entry = *earlier;
        entry.record.key = NULL;
        entry.ended_at = entry.lasts ? fmin(entry.ended_at, last->taken_at) : NAN;
        entry.cut_short |= is_open(earlier);
        put(journal, entry);
    }
}

void journal_take(Journal *journal, const Fleet *fleet, const Chronicle *changes, const Diagnosis *diagnosis)
{
    const uint64_t before = model_serial(journal->connection->model);
    if (journal->now > 0 && follows_silence(fleet->snapshot, journal->now))
        cut_short(journal);
    journal->now = fleet->now;
    take_sight(journal, fleet);
    EACH (const Happening, change, changes->entries)
        take_change(journal, change);
    // What is found in half of the facts may be gone with the rest.
    if (snapshot_settled(fleet->snapshot, KINDS_FLEET))
        take_findings(journal, fleet, diagnosis);
    if (model_serial(journal->connection->model) != before)
        keep_bounds(journal);
    take_sightings(journal, diagnosis);
}
