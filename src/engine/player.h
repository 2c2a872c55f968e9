// Moves through a recording. Its installation shows the moment at which the player stands.
#pragma once

#include "engine/installation.h"

typedef struct Player Player;

// Something in the recording that is worth going to.
typedef struct {
    double at;
    Gravity gravity;
} Landmark;

typedef struct {
    double from, to, at;
    double gap_from, gap_to; // of the gap in which it stands; else NAN
    double landmarks_from;   // before it, only some of the landmarks are known so far
    double speed;
    bool playing;
    const char *error; // why the moment that it stands at cannot be read; else NULL
} PlayerState;

// NULL unless it is a replay.
Player *installation_player(const Installation *installation);
PlayerState player_state(const Player *player);
bool player_covers(const Player *player, double from, double to);
// Landmarks, the oldest first.
const GArray *player_landmarks(Player *player);

// RFC 3339; a time of day in UTC, on the recording's last day that has it; or "-10m" from its end.
bool player_go_to_text(Player *player, const char *text, GError **error);
// The rest stop at either end. Those that return false are there already.
void player_go_to(Player *player, double time);
bool player_step(Player *player, int direction);
bool player_step_to_landmark(Player *player, int direction);
void player_toggle(Player *player);
void player_change_speed(Player *player);
