// The help page: the keys in groups, with those of the page that it was opened from first.
#include "tui/keys.h"

static const char *const GROUP_TITLES[GROUP_COUNT] = {
    [GROUP_BROWSING] = "Moving about", [GROUP_APPS] = "Apps",       [GROUP_SIMULATOR] = "Resharding",
    [GROUP_TEXT] = "In a text",        [GROUP_PROGRAM] = "argotop", [GROUP_DEMO] = "The demo",
    [GROUP_REPLAY] = "In a replay",
};

// A heading is a row that runs nothing.
static bool is_heading(const Binding *binding)
{
    return !binding->run;
}

static Role role_of(const View *view, const Binding *binding, Role role)
{
    return binding->writes && view->snapshot && view->snapshot->read_only ? ROLE_DIM : role;
}

static Cell binding_keys(const View *view, const void *row)
{
    if (is_heading(row))
        return text_cell(((const Binding *)row)->keys, ROLE_TITLE);
    Cell cell = text_cell(binding_key_names(view->arena, row), role_of(view, row, ROLE_ACCENT));
    cell.prefix = view->width ? "  " : NULL;
    return cell;
}

static Cell binding_help(const View *view, const void *row)
{
    return text_cell(((const Binding *)row)->help, role_of(view, row, ROLE_PLAIN));
}

static const Column KEY_COLUMNS[] = {
    {.key = "keys", .title = "keys", .get = binding_keys, .searched = true},
    {.key = "help", .title = "what it does", .get = binding_help, .least = 54, .searched = true},
    {.key = "name", .title = "name", FIELD(Binding, name), .spare = 1, .searched = true},
    {},
};

static bool is_for_this_page(const View *view, const Binding *binding)
{
    const HelpChoices *choices = view->place.choices;
    return view->width && choices && choices->applies[binding - BINDINGS];
}

static void add_group(const View *view, GPtrArray *rows, const char *title, const GPtrArray *bindings)
{
    if (view->width && bindings->len) {
        Binding *heading = ARENA_NEW(view->arena, Binding, 1);
        *heading = (Binding){.name = "", .keys = title, .help = ""};
        g_ptr_array_add(rows, heading);
    }
    rows_add(rows, bindings);
}

static int rank_demo_last(const View *, const void *row)
{
    return ((const Binding *)row)->group == GROUP_DEMO;
}

static void list_bindings(const View *view, GPtrArray *rows)
{
    GPtrArray *own = arena_list(view->arena), *groups[GROUP_COUNT];
    for (KeyGroup group = 0; group < GROUP_COUNT; group++)
        groups[group] = arena_list(view->arena);
    for (const Binding *binding = BINDINGS; binding->name; binding++)
        g_ptr_array_add(is_for_this_page(view, binding) ? own : groups[binding->group], (Binding *)binding);
    rows_rank(view, own, rank_demo_last);
    add_group(view, rows, "On this page", own);
    for (KeyGroup group = 0; group < GROUP_COUNT; group++)
        add_group(view, rows, GROUP_TITLES[group], groups[group]);
}

static const char *binding_id(const View *, const void *row)
{
    const Binding *binding = row;
    return is_heading(binding) ? binding->keys : binding->name;
}

static void write_legend(const View *, Doc *doc)
{
    doc_field(doc, "filters", ROLE_PLAIN, "word  /regex/  !not  sync:OutOfSync  label:team=web  depth:>5");
    doc_field(doc, "signs", ROLE_PLAIN, "● fine  ▲ warning  ✖ fault  ~ predicted  ? suspected  - unknown");
}

static const Table KEYS_TABLE = {
    .key = "keys", .title = "Keys", .columns = KEY_COLUMNS, .list = list_bindings, .id = binding_id};

const Page KEYS_PAGE = {.name = "keys",
                        .title = "Help",
                        .panels = {{.write = write_legend, .screen_only = true},
                                   {.table = &KEYS_TABLE, .grows = true, .focused = true}}};

void show_help(Ui *ui)
{
    if (ui_page(ui)->place.page == &KEYS_PAGE) {
        ui_back(ui);
        return;
    }
    HelpChoices *choices = &ui->session.help;
    for (const Binding *binding = BINDINGS; binding->name; binding++)
        choices->applies[binding - BINDINGS] = binding->group != GROUP_BROWSING && binding->applies &&
                                               binding->applies != in_installation && binding->applies(ui);
    ui_open(ui, (Place){.page = &KEYS_PAGE, .choices = choices});
}
