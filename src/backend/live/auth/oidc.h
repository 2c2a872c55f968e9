// Renewing the id-token of a kubeconfig's `auth-provider: oidc`.
#pragma once

#include "backend/live/auth/config.h"
#include "backend/live/net.h"

// Exactly one of `id_token` and `failure` is set. Both last for the call only.
typedef void OidcDone(void *context, const char *id_token, const Outcome *failure);

// Gets a token other than `stale`, which may be NULL. Neither a cancel, nor the end of `patience` seconds,
// nor that of the program keeps what the issuer has handed out from being saved.
Call *oidc_renew(Net *net, const OidcConfig *oidc, const char *stale, double patience, OidcDone *done,
                 void *context);
