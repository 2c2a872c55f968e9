#include "check.h"
#include "decode/log_line.h"

static const cJSON *decode(const char *line)
{
    return decode_log_line(arena, line, strlen(line));
}

TEST(both_formats_give_the_same_fields)
{
    static const char *const LINES[] = {
        "{\"application\":\"app-0023\",\"dest-name\":\"\",\"level\":\"info\","
        "\"msg\":\"Reconciliation completed\",\"time\":\"2027-01-02T13:56:55Z\",\"time_ms\":2075}\n",
        "time=\"2027-01-02T13:56:55Z\" level=info msg=\"Reconciliation completed\" application=app-0023 "
        "dest-name= time_ms=2075\r\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++) {
        const cJSON *line = decode(LINES[i]);
        assert_int_equal(json_count(line, ""), 6);
        assert_string_equal(json_text(line, "msg"), "Reconciliation completed");
        assert_string_equal(json_text(line, "application"), "app-0023");
        assert_string_equal(json_text(line, "dest-name"), "");
        assert_true(json_time(line, "time") == 1798898215);
        assert_true(log_line_number(line, "time_ms") == 2075);
        assert_true(isnan(log_line_number(line, "git_ms")) && isnan(log_line_number(line, "level")));
    }
}

TEST(the_escapes_of_go_are_undone)
{
    const cJSON *line =
        decode("level=error msg=\"a \\\"b\\\"\\n\\\\ \\x1b \\u00e9 \\U0001f600 \\x00\" c=d=e");
    assert_string_equal(json_text(line, "msg"), "a \"b\"\n\\ \x1b é 😀 \uFFFD");
    assert_string_equal(json_text(line, "c"), "d=e");
}

TEST(a_cut_line_keeps_what_it_has)
{
    assert_string_equal(json_text(decode("level=error msg=\"Failed to"), "msg"), "Failed to");
}

TEST(any_other_line_is_a_lone_message)
{
    static const char *const LINES[] = {
        "W0102 13:56:55.000000       1 reflector.go:569] failed to list: limit=500",
        "panic: runtime error",
        "{\"level\":\"info\",\"msg\":\"cut",
        "GOMAXPROCS=2",
        "[1]",
        "",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++) {
        assert_int_equal(json_count(decode(LINES[i]), ""), 1);
        assert_string_equal(json_text(decode(LINES[i]), "msg"), LINES[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(both_formats_give_the_same_fields),
        CASE(the_escapes_of_go_are_undone),
        CASE(a_cut_line_keeps_what_it_has),
        CASE(any_other_line_is_a_lone_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
