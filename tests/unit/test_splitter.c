// Of an array that is omitted `but_last`, the last element stays, wherever the stream is cut.
#include "check.h"
#include "decode/splitter.h"

static const Omission OMISSIONS[] = {
    {.name = "history", .depth = 2, .but_last = true}, {.name = "source", .depth = 4}, {.depth = 0}};

static bool keep_status(void *context, const cJSON *item)
{
    *(const char **)context = json_print(arena, json_at(item, "status"));
    return true;
}

static void assert_thinned(const char *status, const char *expected)
{
    char *list = g_strdelimit(
        arena_printf(arena, "{'items':[{'status':{'history':[{},{}]}},{'status':%s}]}", status), "'", '"');
    for (size_t size = strlen(list), piece = 1; piece <= size; piece++) {
        const char *kept = NULL;
        Splitter *splitter = splitter_new(SPLIT_LIST, OMISSIONS, keep_status, (void *)&kept);
        for (size_t at = 0; at < size; at += piece)
            assert_true(splitter_feed(splitter, list + at, MIN(piece, size - at)));
        splitter_free(splitter);
        assert_string_equal(kept, json_print(arena, parse(expected)));
    }
}

TEST(only_the_last_element_stays)
{
    assert_thinned("{'history':[{'id':0,'by':'}],{'},{'id':1},{'id':2,'revisions':['a','b']}],'x':[{},{}]}",
                   "{'history':[{'id':2,'revisions':['a','b']}],'x':[{},{}]}");
    assert_thinned("{'history': [ {'id':0} , {'id':1} ] }", "{'history':[{'id':1}]}");
}

TEST(omissions_hold_inside_it)
{
    assert_thinned("{'history':[{'source':{'a':[{}]},'id':0},{'source':{'b':1},'id':1}]}",
                   "{'history':[{'source':null,'id':1}]}");
}

TEST(other_shapes_do_no_harm)
{
    assert_thinned("{'history':[]}", "{'history':[]}");
    assert_thinned("{'history':[1,'a',{'id':1}]}", "{'history':[{'id':1}]}");
    assert_thinned("{'history':{'a':{}}}", "{'history':null}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(only_the_last_element_stays), CASE(omissions_hold_inside_it),
                                       CASE(other_shapes_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
