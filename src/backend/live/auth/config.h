// Where the API server is and who we are to it, from a kubeconfig or from the pod we run in.
#pragma once

#include "backend/live/address.h"
#include "backend/live/options.h"
#include "util/json.h"

constexpr int CREDENTIAL_FILE_LIMIT = 4 * MIB;

typedef enum { INTERACTIVE_NEVER, INTERACTIVE_IF_AVAILABLE, INTERACTIVE_ALWAYS } InteractiveMode;

typedef struct {
    GPtrArray *argv; // ends with NULL
    GHashTable *env;
    const char *api_version, *install_hint;
    const char *cluster_json; // spec.cluster, if the plugin wants it
    InteractiveMode mode;
} ExecConfig;

// Where a legacy `auth-provider: oidc` is written down. Its other settings are read when they are needed.
typedef struct {
    const char *file, *user;
    const char *issuer, *client_id, *id_token; // each may be NULL
} OidcConfig;

// A value that may come from a file, which is then read again from time to time.
typedef struct {
    const char *text, *file;
} CredentialSource;

typedef struct {
    CredentialSource token, certificate, key;
    const char *basic; // user:password in base64
    const ExecConfig *exec;
    const OidcConfig *oidc;
} Identity;

typedef struct {
    const char *context, *namespace;
    GPtrArray *contexts;         // sorted; ends with NULL
    const char *service_account; // NULL unless the token is this pod's own
    ApiServer server;
    Identity identity;
    GPtrArray *impersonation; // whole header lines
} Config;

// Looks where kubectl looks. The result lives in the arena.
const Config *config_load(Arena *arena, const LiveOptions *options, GError **error);
// The names of all contexts if `server` is NULL, else as contexts_of_server gives them.
const GPtrArray *config_contexts(Arena *arena, const LiveOptions *options, const char *server,
                                 GError **error);

// The text of a token or PEM file, without the white space around it.
const char *config_read_file(Arena *arena, const char *path, GError **error);
// To and from base64.
const char *config_encode(Arena *arena, const char *text);
const char *config_decode(Arena *arena, const char *data);
// What a JWT says, unchecked; NULL for any other token.
const cJSON *config_token_claims(Arena *arena, const char *token);
// The name in a service account token's `sub` claim, or NULL.
const char *config_token_account(Arena *arena, const char *token);
