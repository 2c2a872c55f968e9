// Key names, and the user's own bindings.
#include "tui/keys.h"

#include "util/yaml_read.h"

#include <curses.h>

constexpr int MOST_KEYS = 4;
constexpr int MOST_FUNCTION_KEY = 12;

static const struct {
    const char *name;
    int key;
} NAMES[] = {
    {.name = "Enter", .key = '\r'},
    {.name = "Esc", .key = KEY_ESCAPE},
    {.name = "Tab", .key = '\t'},
    {.name = "Space", .key = ' '},
    {.name = "Backspace", .key = CONTROL('H')},
    {.name = "Shift-Tab", .key = FUNCTION_KEY + KEY_BTAB},
    {.name = "Up", .key = FUNCTION_KEY + KEY_UP},
    {.name = "Down", .key = FUNCTION_KEY + KEY_DOWN},
    {.name = "Left", .key = FUNCTION_KEY + KEY_LEFT},
    {.name = "Right", .key = FUNCTION_KEY + KEY_RIGHT},
    {.name = "Home", .key = FUNCTION_KEY + KEY_HOME},
    {.name = "End", .key = FUNCTION_KEY + KEY_END},
    {.name = "PgUp", .key = FUNCTION_KEY + KEY_PPAGE},
    {.name = "PgDn", .key = FUNCTION_KEY + KEY_NPAGE},
    {.name = "Delete", .key = FUNCTION_KEY + KEY_DC},
};

// Each binding's keys, ending with 0.
static int bound[MOST_BINDINGS][MOST_KEYS + 1];

static int parse_key(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (g_ascii_strcasecmp(NAMES[i].name, name) == 0)
            return NAMES[i].key;
    if (g_utf8_strlen(name, -1) == 1)
        return (int)g_utf8_get_char(name);
    if (strlen(name) == strlen("Ctrl-X") && g_ascii_strncasecmp(name, "Ctrl", 4) == 0 &&
        strchr("-+", name[4]) && g_ascii_isalpha(name[5]))
        return CONTROL(name[5]);
    const int number = g_ascii_toupper(*name) == 'F' ? text_to_int(name + 1) : NONE;
    return number >= 1 && number <= MOST_FUNCTION_KEY ? FUNCTION_KEY + KEY_F(number) : 0;
}

static const char *name_of_key(Arena *arena, int key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (NAMES[i].key == key)
            return NAMES[i].name;
    if (key >= FUNCTION_KEY || key < ' ')
        return key < ' ' ? arena_printf(arena, "Ctrl-%c", key + '@')
                         : arena_printf(arena, "F%d", key - FUNCTION_KEY - KEY_F0);
    char *text = arena_alloc(arena, 8);
    g_unichar_to_utf8((gunichar)key, text);
    return text;
}

// The keys of the panes after this one can be bound, and are then the user's.
constexpr int LAST_FIXED_KEY = '8';

static bool is_among(const int *keys, int key)
{
    while (*keys && *keys != key)
        keys++;
    return *keys;
}

// Returns the name that is no key, or one too many; else NULL.
static char *add_keys(int *keys, const char *names)
{
    g_auto(GStrv) words = g_strsplit(names, " ", -1);
    for (char **word = words; *word; word++) {
        int count = 0;
        while (keys[count])
            count++;
        const int key = parse_key(*word);
        if (**word && (count == MOST_KEYS || !key || (key >= '1' && key <= LAST_FIXED_KEY)))
            return g_strdup(*word);
        keys[count] = key;
    }
    return NULL;
}

static bool read_binding(const cJSON *entry, int *keys, GError **error)
{
    for (const cJSON *value = cJSON_IsArray(entry) ? entry->child : entry; value;
         value = value == entry ? NULL : value->next) {
        if (!yaml_text(value))
            return yaml_fail(error, value,
                             "%s has no key; [] unbinds it, and a key such as # or ~ needs quotes",
                             entry->string);
        g_autofree char *bad = add_keys(keys, yaml_text(value));
        if (bad)
            return yaml_fail(error, value,
                             "\"%s\" cannot be bound; an action takes up to %d keys such as r, Ctrl-R, F5 or "
                             "PgDn, and 1 to 8 are the panes'",
                             bad, MOST_KEYS);
    }
    return true;
}

static bool read_bindings(const cJSON *bindings, bool *is_own, GError **error)
{
    if (json_has(bindings, "") && !cJSON_IsObject(bindings))
        return yaml_fail(error, bindings, "keys takes lines such as \"refresh: F5\"");
    JSON_EACH (entry, bindings, "") {
        size_t index = 0;
        while (BINDINGS[index].name && !text_is(BINDINGS[index].name, entry->string))
            index++;
        if (!BINDINGS[index].name)
            return yaml_fail(error, entry, "there is no action \"%s\"; the manual and the ? key list them",
                             entry->string);
        if (!read_binding(entry, bound[index], error))
            return false;
        for (size_t other = 0; BINDINGS[other].name; other++)
            for (const int *key = bound[index]; is_own[other] && *key; key++)
                if (is_among(bound[other], *key))
                    return yaml_fail(error, entry, "%s has a key that %s has too", entry->string,
                                     BINDINGS[other].name);
        is_own[index] = true;
    }
    return true;
}

bool keys_configure(const cJSON *bindings, GError **error)
{
    bool is_own[MOST_BINDINGS] = {};
    memset(bound, 0, sizeof bound);
    if (!read_bindings(bindings, is_own, error))
        return false;
    // A default key goes to whatever the user has given it to.
    for (size_t index = 0; BINDINGS[index].name; index++) {
        int defaults[MOST_KEYS + 1] = {}, *kept = bound[index];
        g_free(add_keys(defaults, is_own[index] ? "" : BINDINGS[index].keys));
        for (const int *key = defaults; *key; key++) {
            bool taken = false;
            for (size_t other = 0; BINDINGS[other].name; other++)
                taken |= is_own[other] && is_among(bound[other], *key);
            if (!taken)
                *kept++ = *key;
        }
    }
    return true;
}

bool binding_is_offered(Ui *ui, const Binding *binding)
{
    return (!binding->applies || binding->applies(ui)) && !(binding->writes && ui_snapshot(ui)->read_only);
}

const Binding *binding_for(KeyAction *action)
{
    const Binding *binding = BINDINGS;
    while (binding->run != action)
        binding++;
    return binding;
}

const char *binding_first_key(Arena *arena, const Binding *binding)
{
    const int key = bound[binding - BINDINGS][0];
    return key ? name_of_key(arena, key) : "";
}

const char *binding_key_names(Arena *arena, const Binding *binding)
{
    GString *names = arena_string(arena);
    for (const int *key = bound[binding - BINDINGS]; *key; key++)
        g_string_append_printf(names, "%s%s", names->len ? " " : "", name_of_key(arena, *key));
    return names->str;
}

bool keys_must_wait(Ui *ui, int key)
{
    if (open_page_is_complete(ui_page(ui)) || !(on_table(ui) || ui_page(ui)->awaits_next))
        return false;
    for (const Binding *binding = BINDINGS; binding->name; binding++) {
        if (!is_among(bound[binding - BINDINGS], key))
            continue;
        if (!binding->ignores_rows)
            return true;
        if (!binding->applies || binding->applies(ui))
            break;
    }
    return false;
}

void keys_press(Ui *ui, int key)
{
    bool names_pane = key >= '1' && key < '1' + PANE_COUNT;
    for (size_t index = 0; BINDINGS[index].name; index++)
        names_pane &= !is_among(bound[index], key);
    if (names_pane && on_roster(ui))
        enter_installation(ui);
    if (names_pane && !on_roster(ui))
        ui_show_pane(ui, key - '1');
    for (const Binding *binding = BINDINGS; binding->name; binding++) {
        if (!is_among(bound[binding - BINDINGS], key))
            continue;
        if (binding->applies && !binding->applies(ui))
            continue;
        if (binding_is_offered(ui, binding))
            binding->run(ui);
        else
            ui_say(ui, ROLE_WARNING, "Refused: %s.", ui_snapshot(ui)->read_only);
        return;
    }
}
