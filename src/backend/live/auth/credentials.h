// The credential to present right now: files are read again and plugins run again as needed.
#pragma once

#include "backend/live/auth/config.h"
#include "backend/live/net.h"

typedef struct Credentials Credentials;

typedef struct {
    const char *token, *basic, *certificate_pem, *key_pem; // each may be NULL
    double expires;                                        // Unix time, or INFINITY
} Credential;

// Somebody who needs a credential. The owner fills in the first two fields.
typedef struct {
    // Exactly one of `credential` and `failure` is set. Both last for the call only.
    void (*ready)(void *context, const Credential *credential, const Outcome *failure);
    void *context;
    GList link;
    unsigned generation; // of the credential that it was given
    bool retried;
} Applicant;

// `net` and `identity` must outlive it. `timeout` is the seconds that an oidc issuer is waited for.
Credentials *credentials_new(Net *net, const Identity *identity, const LiveOptions *options, double timeout);
void credentials_free(Credentials *credentials);
void credentials_set_background(Credentials *credentials, bool background);

// The answer never comes inside this call. The applicant must stay where it is until then, or be withdrawn.
void credentials_apply(Credentials *credentials, Applicant *applicant);
// Harmless if it is not waiting.
void credentials_withdraw(Credentials *credentials, Applicant *applicant);
// Reports a 401. True, once per applicant, if applying again may give a better credential.
bool credentials_refused(Credentials *credentials, Applicant *applicant);

// Reads what a plugin printed. The error never quotes it.
bool credentials_parse(Arena *arena, const GString *output, const char *api_version, Credential *credential,
                       GError **error);
