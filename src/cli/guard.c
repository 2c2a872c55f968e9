// No core, and an eye on the control group's memory in every turn of the loop.
#include "cli/guard.h"

#include "util/headroom.h"
#include "util/units.h"

#include <sys/resource.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

// The controller grows while we are idle, too.
constexpr int IDLE_SECONDS = 1;

// A core would hold every cluster's credentials. A core_pattern that is a pipe ignores the limit.
static void forbid_cores(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){});
#ifdef __linux__
    prctl(PR_SET_DUMPABLE, 0);
#endif
}

static void check_memory(struct ev_loop *loop, ev_prepare *watcher, int)
{
    const Guard *guard = watcher->data;
    const Headroom headroom = headroom_now();
    if (headroom.pressure != PRESSURE_CRITICAL)
        return;
    g_autoptr(Arena) scratch = arena_new(0);
    guard->quit(loop,
                arena_printf(scratch,
                             "quitting, since only %s of this container's memory limit of %s is left, and "
                             "whatever else runs in it would be killed with argotop; run it from a "
                             "laptop, or in a pod of its own",
                             format_bytes(scratch, fmax(headroom.left, 0)),
                             format_bytes(scratch, headroom.limit)));
}

static void turn_the_loop(struct ev_loop *, ev_timer *, int)
{
}

void guard_start(Guard *guard, struct ev_loop *loop)
{
    const bool limited = !isinf(headroom_now().limit);
    // Where the kernel kills a single process, it should be this one.
    if (limited)
        g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
    forbid_cores();
    if (!limited)
        return;
    ev_prepare_init(&guard->before_wait, check_memory);
    ev_timer_init(&guard->idle, turn_the_loop, IDLE_SECONDS, IDLE_SECONDS);
    guard->before_wait.data = guard;
    ev_prepare_start(loop, &guard->before_wait);
    ev_timer_start(loop, &guard->idle);
}
