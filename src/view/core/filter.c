// Parses a filter's terms, and tests a row against them.
#include "view/core/filter.h"

typedef struct {
    const char *typed;
    bool negated, whole;
    const Column *column; // NULL searches all that are marked for it
    const char *text;     // in lower case
    GRegex *regex;
    char relation; // '<', '>' or '=' with `number`; else 0
    double number;
} Term;

struct Filter {
    const Table *table;
    GArray *terms;
    const char *unfinished; // a term without a value, which is left out, as it may still be being typed
    GString *searched;      // the row's searched columns, one to a line
};

static bool is_named(const char *column_name, const char *name)
{
    // A title of several words goes by its first.
    return column_name && g_ascii_strncasecmp(column_name, name, strlen(name)) == 0 &&
           strchr(" ", column_name[strlen(name)]);
}

const Column *table_column(const Table *table, const char *name)
{
    for (int by_key = 0; *name && by_key <= 1; by_key++)
        for (const Column *column = table->columns; column->get; column++)
            if (is_named(by_key ? column->key : column->title, name))
                return column;
    g_autofree char *plural = g_strconcat(name, "s", NULL);
    return *name && !g_str_has_suffix(name, "s") ? table_column(table, plural) : NULL;
}

const char *table_column_names(Arena *arena, const Table *table)
{
    GPtrArray *names = arena_list(arena);
    for (const Column *column = table->columns; column->get; column++) {
        const char *name = text_or(column->title, column->key);
        if (name && !column_is_graphic(column))
            g_ptr_array_add(names, arena_strndup(arena, name, strcspn(name, " ")));
    }
    return text_join(arena, names, names->len);
}

static void parse_comparison(Term *term, const char *value)
{
    const char *operand = value + (*value && strchr("<>=", *value));
    const Format format = term->column->format;
    const double duration = format == AS_SECONDS || format == AS_AGE ? parse_seconds(operand) : NAN;
    term->number =
        isnan(duration) ? parse_quantity_milli(operand) / (format == AS_PERCENT ? 100000 : 1000) : duration;
    if (!isnan(term->number))
        term->relation = (char)(operand == value ? '=' : *value);
}

static void parse_truth(Term *term, const char *value)
{
    static const char *const WORDS[] = {"no", "yes", "off", "on", "false", "true"};
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        if (g_ascii_strcasecmp(value, WORDS[i]) == 0) {
            term->relation = '=';
            term->number = (double)(i % 2);
        }
    }
}

static const char *nearest_name(Arena *arena, const Table *table, const char *typed)
{
    const char *nearest = NULL;
    for (const Column *column = table->columns; column->get; column++) {
        const char *const names[] = {column->title, column->key};
        for (size_t i = 0; i < G_N_ELEMENTS(names) && !column_is_graphic(column); i++) {
            const char *name = names[i] ? arena_strndup(arena, names[i], strcspn(names[i], " ")) : NULL;
            if (name && (!nearest || text_distance(typed, name) < text_distance(typed, nearest)))
                nearest = name;
        }
    }
    return nearest;
}

// A URL, an ARN, a host with its port, or a word that a message ends with a colon, is plain text.
static bool check_plain_word(Arena *arena, const Table *table, const char *name, const char *value,
                             GError **error)
{
    constexpr int TYPO_DISTANCE = 2;
    constexpr int PORT_DIGITS = 3;
    const bool is_name = g_ascii_isalpha(*name) && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z "-_")];
    if (!is_name || !*value || g_str_has_prefix(value, "//") || text_is(name, "arn") || text_is(name, "urn"))
        return true;
    const char *nearest = nearest_name(arena, table, name);
    if (strspn(value, G_CSET_DIGITS) >= PORT_DIGITS && text_distance(name, nearest) > TYPO_DISTANCE)
        return true;
    return fail(error, "there is no field \"%s\"; the nearest is \"%s\", and /%s:/ searches for the text",
                name, nearest, name);
}

static bool parse_term(Arena *arena, const Table *table, char *word, Term *term, GError **error)
{
    term->typed = arena_strdup(arena, word);
    term->negated = *word == '!';
    word += term->negated;
    char *colon = strchr(word, ':');
    if (colon) {
        const char *name = arena_strndup(arena, word, (size_t)(colon - word));
        if ((term->column = table_column(table, name)))
            word = colon + 1;
        else if (!check_plain_word(arena, table, name, colon + 1, error))
            return false;
    }
    if (term->column && column_is_numeric(term->column))
        parse_comparison(term, word);
    term->whole = term->column && *word == '=';
    word += term->whole;
    if (term->column && term->column->format == AS_BOOL)
        parse_truth(term, word);
    if (term->column && !term->relation && !term->whole && *word && strchr("<>", *word) && word[1])
        return fail(error, "\"%s\" compares %s", word,
                    column_is_numeric(term->column) ? "with no number, size or time"
                                                    : "a field that is no number");
    if (*word != '/' || term->whole) {
        term->text = arena_own(arena, g_ascii_strdown(word, -1), g_free);
        return true;
    }
    if (word[1] && g_str_has_suffix(word, "/"))
        word[strlen(word) - 1] = '\0';
    term->regex = g_regex_new(word + 1, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, error);
    return term->regex && arena_own(arena, term->regex, (GDestroyNotify)g_regex_unref);
}

Filter *filter_parse(Arena *arena, const Table *table, const char *text, GError **error)
{
    if (strlen(text) > FILTER_SIZE_LIMIT) {
        fail(error, "a filter may have %d characters at most", FILTER_SIZE_LIMIT);
        return NULL;
    }
    Filter *filter = ARENA_NEW(arena, Filter, 1);
    *filter =
        (Filter){.table = table, .terms = arena_array(arena, sizeof(Term)), .searched = arena_string(arena)};
    for (char *rest = arena_strdup(arena, text); rest;) {
        Term term = {};
        if (!parse_term(arena, table, strsep(&rest, " "), &term, error))
            return NULL;
        const bool is_empty = text_is_empty(term.regex ? g_regex_get_pattern(term.regex) : term.text);
        if (!is_empty || term.regex)
            g_array_append_val(filter->terms, term);
        if (is_empty && !text_is_empty(term.typed))
            filter->unfinished = term.typed;
    }
    return filter;
}

static bool text_matches(const Term *term, const char *text)
{
    if (term->regex)
        return g_regex_match(term->regex, text, 0, NULL);
    if (term->whole)
        return g_ascii_strcasecmp(text, term->text) == 0;
    if (term->column && term->column->match == MATCH_START)
        return g_ascii_strncasecmp(text, term->text, strlen(term->text)) == 0;
    return text_has_lower(text, term->text);
}

// Whole items only, or team=web would match team=web-2. A label also goes by its key alone.
static const char *matching_item(const Term *term, const GPtrArray *list)
{
    EACH (const char, item, list) {
        const size_t size = term->regex ? 0 : strlen(term->text);
        const bool is_pair = item[strcspn(item, "=@")] == '='; // and not a chart@>=1.0
        if (term->regex || !is_pair
                ? text_matches(term, item)
                : g_ascii_strncasecmp(item, term->text, size) == 0 && strchr("=", item[size]))
            return item;
    }
    return NULL;
}

// The cell's text, or the item of its list, that the term matches; else NULL.
static const char *matching_text(const View *view, const Term *term, Cell cell)
{
    if (cell.list)
        return matching_item(term, cell.list);
    const char *text = cell.text ? cell.text : cell_format(view, term->column, cell, 0);
    return text_matches(term, text) ? text : NULL;
}

static bool field_matches(const View *view, const Term *term, const void *row)
{
    const Cell cell = column_cell(view, term->column, row);
    const double number = term->column->format == AS_AGE ? view->now - cell.number : cell.number;
    if (term->relation == '=' && cell.list)
        return g_ptr_array_find_with_equal_func((GPtrArray *)cell.list, term->text, g_str_equal, NULL);
    if (term->relation)
        return term->relation == '<'   ? number < term->number
               : term->relation == '>' ? number > term->number
                                       : number == term->number;
    return matching_text(view, term, cell);
}

static const char *searched_text(Cell cell)
{
    return cell.text ? cell.text : cell.shown;
}

static void gather_searched(const View *view, const Table *table, const void *row, GString *line)
{
    for (const Column *column = table->columns; column->get; column++) {
        const Cell cell = column->searched ? column_cell(view, column, row) : (Cell){};
        if (searched_text(cell))
            g_string_append_c(g_string_append(line, searched_text(cell)), '\n');
    }
}

// `searched` is gathered for the first term that needs it, so it must be emptied for each row.
static bool term_holds(const View *view, const Filter *filter, const Term *term, const void *row)
{
    if (term->column)
        return field_matches(view, term, row) != term->negated;
    if (!filter->searched->len)
        gather_searched(view, filter->table, row, filter->searched);
    return text_matches(term, filter->searched->str) != term->negated;
}

bool filter_matches(const View *view, const Filter *filter, const void *row)
{
    g_string_truncate(filter->searched, 0);
    for (guint i = 0; i < filter->terms->len; i++)
        if (!term_holds(view, filter, &g_array_index(filter->terms, Term, i), row))
            return false;
    return true;
}

static bool term_looks_at(const Term *term, const Column *column)
{
    return term->column ? column == term->column : column->searched;
}

// The value of a row that a word matches best.
typedef struct {
    const Term *term; // NULL if there is none
    const Column *column;
    const char *value;
    bool whole;
} Hit;

static Hit best_hit(const View *view, const Table *table, const Term *term, const void *row)
{
    Hit hit = {};
    if (term->regex || term->relation || term->whole || (term->column && term->column->match == MATCH_PART))
        return hit;
    for (const Column *column = table->columns; column->get && !hit.whole; column++) {
        if (!term_looks_at(term, column))
            continue;
        Cell cell = column_cell(view, column, row);
        cell.text = term->column ? cell.text : text_or(searched_text(cell), "");
        const char *value = matching_text(view, term, cell);
        if (value && !hit.term)
            hit = (Hit){.term = term, .column = column, .value = value};
        hit.whole = matching_text(view, &(Term){.column = column, .text = term->text, .whole = true}, cell);
    }
    return hit;
}

// For each term: is it the whole name of something? One that is not can only be meant as a part.
static const bool *find_names(Arena *arena, const View *row_view, const Filter *filter, const GPtrArray *rows)
{
    bool *names = ARENA_NEW(arena, bool, filter->terms->len);
    EACH (const void, row, rows) {
        for (guint i = 0; i < filter->terms->len; i++)
            names[i] = names[i] ||
                       best_hit(row_view, filter->table, &g_array_index(filter->terms, Term, i), row).whole;
        arena_reset(row_view->arena);
    }
    return names;
}

// A name that matches a mere part of this row's value. None if another term leaves the row out anyway.
static Hit find_slip(const View *view, const Filter *filter, const bool *names, const void *row)
{
    Hit first = {};
    g_string_truncate(filter->searched, 0);
    for (guint i = 0; i < filter->terms->len; i++) {
        const Term *term = &g_array_index(filter->terms, Term, i);
        const Hit hit = names[i] ? best_hit(view, filter->table, term, row) : (Hit){};
        const bool slips = hit.term && !hit.whole;
        if (!slips && !term_holds(view, filter, term, row))
            return (Hit){};
        first = slips && !first.term ? hit : first;
    }
    return first;
}

static const char *describe_slip(Arena *arena, Hit slip, const char *id)
{
    const Term *term = slip.term;
    const char *value = term->typed + strlen(term->typed) - strlen(term->text);
    const char *lead = arena_strndup(arena, term->typed, (size_t)(value - term->typed));
    const char *field = text_or(slip.column->title, slip.column->key);
    g_autofree char *pattern = g_regex_escape_string(value, -1);
    return arena_printf(arena,
                        "%s matches only a part of \"%s\", the %s of %s; write %s=%s for the whole value, or "
                        "%s/%s/ for any that has this in it",
                        term->typed, slip.value, field, id,
                        term->column ? lead : arena_printf(arena, "%s%s:", lead, field), value, lead,
                        pattern);
}

const char *filter_ambiguity(const View *view, const Filter *filter, const GPtrArray *rows)
{
    if (filter->unfinished)
        return arena_printf(view->arena, "the filter's term \"%s\" has no value", filter->unfinished);
    g_autoptr(Arena) scratch = arena_new(KIB);
    View row_view = *view;
    row_view.arena = scratch;
    const bool *names = find_names(view->arena, &row_view, filter, rows);
    EACH (const void, row, rows) {
        const Hit slip = find_slip(&row_view, filter, names, row);
        if (slip.term)
            return describe_slip(view->arena, slip, filter->table->id(&row_view, row));
        arena_reset(scratch);
    }
    return NULL;
}

void filter_columns(const Filter *filter, GPtrArray *columns)
{
    for (guint i = 0; i < filter->terms->len; i++)
        for (const Column *column = filter->table->columns; column->get; column++)
            if (term_looks_at(&g_array_index(filter->terms, Term, i), column))
                g_ptr_array_add(columns, (Column *)column);
}

static bool term_can_prune(const Term *term)
{
    return term->column && term->column->outlined;
}

bool filter_may_match(const View *view, const Filter *filter, const void *row)
{
    for (guint i = 0; i < filter->terms->len; i++) {
        const Term *term = &g_array_index(filter->terms, Term, i);
        if (term_can_prune(term) && term->column->outlined(row) &&
            field_matches(view, term, row) == term->negated)
            return false;
    }
    return true;
}

bool filter_can_prune(const Filter *filter)
{
    bool can = false;
    for (guint i = 0; i < filter->terms->len; i++)
        can |= term_can_prune(&g_array_index(filter->terms, Term, i));
    return can;
}
