// A round lasts until a turn in which nobody was passed over.
#include "backend/live/rota.h"

bool rota_admits(Rota *rota, struct ev_loop *loop, unsigned *round)
{
    if (rota->turn != ev_iteration(loop)) {
        rota->turn = ev_iteration(loop);
        rota->turn_started = 0;
        rota->round += !rota->passed_over;
        rota->passed_over = false;
    }
    if (*round == rota->round)
        return false;
    if (rota->turn_started == 0) {
        rota->turn_started = ev_time();
    } else if (ev_time() - rota->turn_started >= rota->seconds) {
        rota->passed_over = true;
        return false;
    }
    *round = rota->round;
    return true;
}
