// Keeps each controller pod's trend up with its scrapes.
#pragma once

#include "collect/connection.h"

void trends_update(Connection *connection);
