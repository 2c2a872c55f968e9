// The keys of argocd-cm that every comparison parses.
#pragma once

#include "model/kube.h"
#include "util/json.h"

// Sets `bad_key` and `flaw` if one of them would fail.
void decode_config_flaw(KeyValues *values, const cJSON *data);
