// Recordings: a whole file, or else one frame that follows a keyframe of the demo. What comes of it is
// analysed and shown in every pane.
#include "collect/recording/recording.h"
#include "collect/recording/decoder.h"
#include "collect/recording/encoder.h"
#include "engine/installation.h"
#include "fuzz.h"
#include "view/core/listing.h"
#include "view/pages/pages.h"

#include <ev.h>
#include <unistd.h>

static GString *demo_keyframe(void)
{
    const DemoOptions demo = {
        .scenario = "bad-commit", .seed = 1, .apps = 12, .steps = 2, .clock = DEMO_CLOCK_RUSHED};
    Installation *installation =
        installation_open(EV_DEFAULT, &(InstallationOptions){.demo = &demo, .interval = 2}, NULL);
    installation_subscribe(installation, KINDS_ALL & ~KIND(SECRET), NULL);
    installation_await(installation);
    installation_rescrape(installation);
    GString *frame = g_string_new(NULL);
    Encoder *encoder = encoder_new();
    encoder_begin(encoder, snapshot_ref(installation_report(installation)->snapshot), frame);
    while (!encoder_step(encoder, frame))
        continue;
    encoder_free(encoder);
    installation_close(installation);
    return frame;
}

static void show_table(const View *view, const Table *table)
{
    Listing *listing = listing_new(view, table);
    listing_arrange(listing, view, (Arrangement){.filter = NULL});
    listing_work(listing, view, NO_DEADLINE);
    EACH (const void, row, listing->rows)
        for (const Column *column = table->columns; column && column->get; column++)
            assert_harmless(cell_format(view, column, column_cell(view, column, row), 20));
}

static void show(const Snapshot *snapshot)
{
    if (!snapshot)
        return;
    Report *report = report_begin(snapshot);
    report_work(report, NULL, NO_DEADLINE);
    for (int pane = 0; pane < PANE_COUNT; pane++) {
        g_autoptr(Arena) arena = arena_new(0);
        View view = view_of_report(report, arena, (Place){.page = PANES[pane]}, snapshot->taken_at);
        view.width = 120;
        view_prepare(&view, NO_DEADLINE);
        for (const Panel *panel = PANES[pane]->panels; panel_exists(panel); panel++) {
            if (panel->table)
                show_table(&view, panel->table);
            else if (panel->write)
                panel->write(&view, doc_new(arena));
        }
    }
    report_unref(report);
}

static void read_file(const uint8_t *data, size_t size)
{
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp(NULL, &path, NULL);
    g_assert(write(file, data, size) == (ssize_t)size);
    close(file);
    Replay *replay = replay_open(path, NULL);
    if (replay) {
        show(replay_at(replay, replay_next(replay, 0), NULL));
        show(replay_at(replay, INFINITY, NULL));
    }
    replay_close(replay);
    unlink(path);
}

static void read_frame(const char *frame, size_t size)
{
    static GString *keyframe;
    keyframe = keyframe ? keyframe : demo_keyframe();
    Decoder *decoder = decoder_new();
    g_assert(decoder_apply(decoder, keyframe->str, keyframe->len, keyframe->len));
    // A step changes copies of records, and a jump the records themselves.
    if (size % 2)
        snapshot_unref(decoder_publish(decoder));
    if (decoder_apply(decoder, frame, size, size))
        show(decoder_publish(decoder));
    decoder_free(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > strlen("SQLite") && memcmp(data, "SQLite", strlen("SQLite")) == 0)
        read_file(data, size);
    else if (size)
        read_frame((const char *)data, size);
    return 0;
}
