// Reads the limits of cgroup v2 and v1, from our own group up to the root that we can see.
#include "util/headroom.h"

#include <string.h>
#include <unistd.h>

// What is kept free for the others is an eighth of the limit, up to this. It is tight at twice as much.
constexpr int LARGEST_RESERVE = 128 * MIB;
constexpr int FRESH_MILLISECONDS = 10;
// Version 1 writes a huge number for no limit.
constexpr double NO_LIMIT = 1e18;

typedef struct {
    const char *line; // how its line in /proc/self/cgroup goes on after the number
    const char *root, *limit, *usage, *reclaimable;
} CgroupVersion;

static const CgroupVersion VERSIONS[] = {
    {.line = "::",
     .root = "/sys/fs/cgroup",
     .limit = "memory.max",
     .usage = "memory.current",
     .reclaimable = "\ninactive_file "},
    {.line = ":memory:",
     .root = "/sys/fs/cgroup/memory",
     .limit = "memory.limit_in_bytes",
     .usage = "memory.usage_in_bytes",
     .reclaimable = "\ntotal_inactive_file "},
};

typedef struct {
    const CgroupVersion *version;
    char *folder;
} Cgroup;

// The number after `label` in a file; NAN if there is none.
static double read_number(const char *folder, const char *file, const char *label)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return found && g_ascii_isdigit(found[strlen(label)]) ? g_ascii_strtod(found + strlen(label), NULL) : NAN;
}

// In a container the root is our own group, and the rest of the path may not exist.
static void add_limited_groups(GArray *groups, const CgroupVersion *version, const char *memberships)
{
    const char *line = strstr(memberships, version->line);
    if (!line)
        return;
    line += strlen(version->line);
    g_autofree char *folder = g_strdup_printf("%s%.*s", version->root, (int)strcspn(line, "\n"), line);
    for (char *end = folder + strlen(folder); end >= folder + strlen(version->root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        if (read_number(folder, version->limit, "") < NO_LIMIT) {
            const Cgroup group = {.version = version, .folder = g_strdup(folder)};
            g_array_append_val(groups, group);
        }
    }
}

static GArray *find_limited_groups(void)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Cgroup));
    g_autofree char *memberships = NULL;
    if (g_file_get_contents("/proc/self/cgroup", &memberships, NULL, NULL))
        for (size_t i = 0; i < G_N_ELEMENTS(VERSIONS); i++)
            add_limited_groups(groups, &VERSIONS[i], memberships);
    return groups;
}

static Headroom measure(const Cgroup *group)
{
    const CgroupVersion *version = group->version;
    const double limit = read_number(group->folder, version->limit, "");
    const double left = limit - read_number(group->folder, version->usage, "") +
                        fmax(0, read_number(group->folder, "memory.stat", version->reclaimable));
    const double reserve = fmin(limit / 8, LARGEST_RESERVE);
    const double ours = read_number("/proc/self", "statm", " ") * (double)sysconf(_SC_PAGESIZE);
    // The controller's next peak needs the room more than we do, so we never hold more than we leave.
    const Pressure pressure = left < reserve                      ? PRESSURE_CRITICAL
                              : left < 2 * reserve || left < ours ? PRESSURE_TIGHT
                                                                  : PRESSURE_NONE;
    return (Headroom){.pressure = pressure, .limit = limit, .left = left, .spare = left - reserve};
}

Headroom headroom_now(void)
{
    static GArray *groups;
    static Headroom latest;
    static gint64 fresh_until;
    if (g_get_monotonic_time() < fresh_until)
        return latest;
    groups = groups ? groups : find_limited_groups();
    latest = (Headroom){.limit = INFINITY, .left = INFINITY, .spare = INFINITY};
    for (guint i = 0; i < groups->len; i++) {
        const Headroom headroom = measure(&g_array_index(groups, Cgroup, i));
        if (headroom.spare < latest.spare)
            latest = headroom;
    }
    fresh_until = g_get_monotonic_time() + FRESH_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    return latest;
}
