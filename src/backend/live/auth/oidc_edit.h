// The oidc tokens in the text of a kubeconfig. No I/O.
#pragma once

#include "util/json.h"

typedef struct {
    const char *id, *refresh;
} OidcTokens;

// The config of a user's auth-provider, or NULL.
const cJSON *oidc_edit_settings(Arena *arena, const char *text, const char *user);

// The text with new tokens for the user, and for every other that has the same refresh token. All else
// stays byte for byte.
const char *oidc_edit(Arena *arena, const char *text, const char *user, OidcTokens tokens, GError **error);
