#include "check.h"
#include "model/trend.h"
#include "view/core/chart.h"

constexpr int START = 1'000'000;

static History steady(double from, double value)
{
    return history_extended(arena, (History){}, from, value);
}

static const char *row_of(const Chart *chart, double now, int width, int height, int y)
{
    Picture picture = picture_new(arena, width, height);
    chart_draw(arena, chart, now, &picture);
    GString *row = arena_string(arena);
    for (int x = 0; x < width; x++)
        g_string_append_c(row, glyph_ascii(MAX(picture_at(&picture, x, y)->character, ' ')));
    return row->str;
}

TEST(a_history_covers_an_hour_in_its_few_samples_and_keeps_peaks_and_gaps)
{
    const int end = START + 2 * HOUR, spike = end - 50 * MINUTE, gap = end - 30 * MINUTE;
    History history = {};
    for (int time = START; time <= end; time += 2) {
        const bool unknown = time >= gap && time < gap + 20;
        history = history_extended(arena, history, time,
                                   unknown         ? (double)NAN
                                   : time == spike ? 900
                                                   : time % 7);
    }
    assert_in_range(history.count, 1, HISTORY_LIMIT);
    assert_in_range(end - history.samples[0].time, HOUR, HOUR + 3 * MINUTE);
    assert_int_equal(history_peak(history, spike - 1, spike + 1), 900);
    assert_int_equal(history_peak(history, spike + 3 * MINUTE, end), 6);
    assert_true(isnan(history_peak(history, gap + 1, gap + 19)));
}

TEST(a_steady_value_takes_one_sample_however_old)
{
    const History history = history_extended(arena, steady(START, 3), START + DAY, 3);
    assert_int_equal(history.count, 1);
    assert_int_equal(history_peak(history, START + DAY - 1, START + DAY), 3);
}

TEST(a_trend_has_a_gap_and_a_mark_where_its_pod_restarted)
{
    Scrape scrape = {.record = {.namespace = "argocd", .name = "controller-0"},
                     .queues = arena_list(arena),
                     .clusters = arena_list(arena)};
    const Trend *trend = NULL;
    for (int time = START; time <= START + 60; time += 20) {
        scrape.asked_at = time;
        scrape.process_started_at = time < START + 40 ? START - HOUR : START + 35;
        scrape.memory = time < START + 40 ? 800 : 100;
        trend = arena_own(arena, trend_extended(trend, &scrape), record_free);
    }
    assert_int_equal(history_peak(trend->figures[FIGURE_MEMORY], START, START + 10), 800);
    assert_true(isnan(history_peak(trend->figures[FIGURE_MEMORY], START + 25, START + 35)));
    assert_int_equal(trend->starts.count, 2);
    assert_int_equal(trend->starts.samples[1].time, START + 35);
    assert_int_equal(trend->figures[FIGURE_REFRESH_DEPTH].count, 0);
}

TEST(series_are_summed_only_while_they_are_known)
{
    Chart *chart = chart_new(arena, "depth", UNIT_COUNT);
    chart->summed = true;
    chart_add(chart, steady(START, 5), START + 50);
    chart_add(chart, steady(START + 30, 2), START + 75);
    const double *values = chart_values(arena, chart, START + 100, 4);
    assert_true(values[0] == 5 && values[1] == 7 && values[2] == 2 && isnan(values[3]));
    assert_int_equal(chart_latest(chart, START + 40), 7);
    assert_true(isnan(chart_latest(chart, START + 100)));
}

TEST(zero_is_drawn_and_unknown_is_not)
{
    Chart *chart = chart_new(arena, "depth", UNIT_COUNT);
    chart_add(chart, history_extended(arena, steady(START, 0), START + 121, 8), START + 240);
    const double restart = START + 250, now = START + 360;
    g_array_append_val(chart->restarts, restart);
    assert_string_equal(row_of(chart, now, 32, 3, 0), "8+          ::::::::::          ");
    assert_string_equal(row_of(chart, now, 32, 3, 1), "0+__________::::::::::          ");
    assert_string_equal(row_of(chart, now, 32, 3, 2), " +-- -5m ---- restart !----- now");
}

TEST(scales_end_at_round_numbers)
{
    assert_int_equal(chart_top(UNIT_COUNT, 217), 300);
    assert_int_equal(chart_top(UNIT_COUNT, 1000), 1000);
    assert_int_equal(chart_top(UNIT_SECONDS, 130), 3 * MINUTE);
    assert_int_equal(chart_top(UNIT_BYTES, 700 * MIB), 1024 * MIB);
}

TEST(one_app_in_thousands_still_shows_in_the_bar)
{
    int widths[3];
    share_columns((int[]){5000, 0, 1}, 3, 40, widths);
    assert_memory_equal(widths, ((int[]){39, 0, 1}), sizeof widths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_history_covers_an_hour_in_its_few_samples_and_keeps_peaks_and_gaps),
        CASE(a_steady_value_takes_one_sample_however_old),
        CASE(a_trend_has_a_gap_and_a_mark_where_its_pod_restarted),
        CASE(series_are_summed_only_while_they_are_known),
        CASE(zero_is_drawn_and_unknown_is_not),
        CASE(scales_end_at_round_numbers),
        CASE(one_app_in_thousands_still_shows_in_the_bar)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
