// A credential and the last failure to renew it, shared by all backends that get it in the same way.
#pragma once

#include "backend/live/auth/credentials.h"

// Seconds.
typedef struct {
    double first, longest;
} LoginPauses;

typedef struct {
    char *key;          // NULL if it is not shared
    GPtrArray *members; // of Credentials

    Arena *arena; // of the credential
    Credential current;
    double good_until;
    unsigned generation; // 0 until there is a credential

    Call *renewal;       // while one runs
    Credentials *runner; // whose backend runs it
    double started;
    bool detached; // the last renewal was a plugin without a terminal, which says nothing of one with it

    char *failure; // of the last renewal, else NULL
    ErrorKind failure_kind;
    double pause, rest_until;
} Login;

Login *login_join(const Identity *identity, Credentials *member);
// A shared credential outlasts its members until it expires, so that opening a backend again asks nothing.
void login_leave(Login *login, Credentials *member);

// Takes over the arena, which holds the credential.
void login_succeed(Login *login, Arena *arena, Credential credential);
// Rests twice as long as after the failure before.
void login_fail(Login *login, ErrorKind kind, const char *error, LoginPauses pauses);
void login_forget_failure(Login *login);
