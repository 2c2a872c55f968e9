// Extends the trends that have a newer scrape, and drops those of pods that are long gone.
#include "collect/trends.h"

#include "model/model.h"
#include "model/trend.h"

static bool is_too_old(const Record *record, const void *now)
{
    return ((const Trend *)record)->scraped_at < *(const double *)now - HISTORY_SECONDS;
}

void trends_update(Connection *connection)
{
    const double now = connection_now(connection);
    bool extended = false;
    EACH (const Scrape, scrape, model_list(connection->model, KIND_METRICS)) {
        const Trend *old = model_get(connection->model, KIND_TREND, scrape->record.key);
        if (old ? old->scraped_at >= scrape->asked_at : scrape->asked_at < now - HISTORY_SECONDS)
            continue;
        connection_put(connection, KIND_TREND, trend_extended(old, scrape));
        extended = true;
    }
    if (extended)
        model_sweep(connection->model, KIND_TREND, is_too_old, &now);
}
