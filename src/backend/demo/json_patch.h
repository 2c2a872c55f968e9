// RFC 6902, as far as it concerns members of objects.
#pragma once

#include "util/json.h"

// Takes add, replace, remove and test. cJSON itself allocated `target`, which a failure leaves half changed.
bool json_patch_apply(cJSON *target, const cJSON *changes);
