// A line, whose head has the terminal.
#include "backend/live/auth/terminal_turn.h"

static GQueue line = G_QUEUE_INIT;

bool terminal_turn_is_free(void)
{
    return g_queue_is_empty(&line);
}

bool terminal_turn_ask(TerminalTurn *turn)
{
    if (!g_queue_find(&line, turn))
        g_queue_push_tail(&line, turn);
    return g_queue_peek_head(&line) == turn;
}

void terminal_turn_end(TerminalTurn *turn)
{
    const bool had_it = g_queue_peek_head(&line) == turn;
    ev_timer_stop(net_loop(turn->net), &turn->granted);
    g_queue_remove(&line, turn);
    TerminalTurn *next = g_queue_peek_head(&line);
    if (had_it && next)
        net_soon(next->net, &next->granted);
}
