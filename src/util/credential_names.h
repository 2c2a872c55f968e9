// Which names and values are taken for credentials.
#pragma once

#include "util/base.h"

typedef enum {
    NAME_PLAIN,
    NAME_CREDENTIAL, // password, GITHUB_TOKEN, db.privateKey
    NAME_REFERENCE,  // secretName, tokenFile, existingSecret: it says where or how, and not what
} NameMeaning;

NameMeaning name_meaning(const char *name, size_t size);
// A switch, a placeholder such as $(NAME), a mask or nothing: it gives no secret away, whatever its name.
bool value_is_harmless(const char *value, size_t size);
