// The steps of an oidc renewal. They block, and are for the process that oidc.c starts.
#pragma once

#include "backend/live/auth/config.h"

typedef struct {
    ErrorKind kind;
    const char *text; // the id-token if the kind is ERROR_NONE, else the error, which holds no secret
} OidcResult;

// Takes the kubeconfig's id-token if that is good and not `stale`. Otherwise it asks the issuer for new
// tokens, but only if it will be able to save them.
OidcResult oidc_grant(Arena *arena, const OidcConfig *oidc, const char *stale);

// The Unix time from which an id-token counts as expired: INFINITY if it does not say, and 0 for NULL.
double oidc_expiry(const char *id_token);
