// Sends each input to the prompt, to the open question, or to its key's action.
#include "actions/actions.h"
#include "tui/keys.h"
#include "tui/ui.h"
#include "view/core/filter.h"

#include <curses.h>

constexpr int WHEEL_ROWS = 3;
constexpr double KEY_REPEAT_SECONDS = 0.6;

static bool is_arrow(int key)
{
    return key == FUNCTION_KEY + KEY_DOWN || key == FUNCTION_KEY + KEY_UP;
}

static void edit_prompt(Ui *ui, const Input *input)
{
    GString *typed = ui->typed;
    const int key = input->key;
    const Prompt prompt = ui->prompt;
    if (key >= ' ' && key < FUNCTION_KEY && typed->len + 4 <= FILTER_SIZE_LIMIT)
        g_string_append_unichar(typed, (gunichar)key);
    else if (key >= ' ' && key < FUNCTION_KEY)
        ui_say(ui, ROLE_WARNING, "No more than %d bytes can be typed here.", FILTER_SIZE_LIMIT);
    else if (input->type == INPUT_PASTE)
        return;
    else if (key == CONTROL('H') && typed->len)
        g_string_truncate(typed, (size_t)(g_utf8_prev_char(typed->str + typed->len) - typed->str));
    else if (key == CONTROL('U') || key == KEY_ESCAPE || key == CONTROL('C'))
        g_string_truncate(typed, 0);

    const bool moves = is_arrow(key);
    if (key == '\r' || key == KEY_ESCAPE || key == CONTROL('C') || moves)
        ui->prompt = PROMPT_NONE;
    if (prompt == PROMPT_COMMAND && key == '\r')
        command_run(ui, typed->str);
    else if (prompt == PROMPT_FILTER && key != '\r' && !moves)
        open_page_set_filter(ui_page(ui), typed->str);
    else if (prompt == PROMPT_FILTER && moves)
        keys_press(ui, key);
}

// Only a y that was typed by itself, and not held down or doubled, is a yes.
static void answer_question(Ui *ui, const Batch *batch, const Input *input)
{
    Session *session = &ui->session;
    const int key = input->key, page = terminal_size(ui->terminal).height / 2;
    const bool has_options = batch_offers_options(batch) && input->alone;
    if (key == 'y' && input->alone && ev_time() - ui->yes_at > KEY_REPEAT_SECONDS) {
        installation_confirm(session->installation, session->asked);
    } else if (key == '\r' || key == KEY_ESCAPE || key == 'n' || key == 'N' || key == 'q' ||
               key == CONTROL('C')) {
        installation_stop(session->installation, session->asked);
    } else {
        if (has_options)
            installation_set_options(session->installation, session->asked, batch->prune != (key == 'p'),
                                     batch->dry_run != (key == 'd'));
        session->question_top +=
            (key == 'j' || key == FUNCTION_KEY + KEY_DOWN) - (key == 'k' || key == FUNCTION_KEY + KEY_UP) +
            page * ((key == FUNCTION_KEY + KEY_NPAGE) - (key == FUNCTION_KEY + KEY_PPAGE));
        return;
    }
    session->question_top = 0;
    g_clear_pointer(&session->asked, g_free);
}

static int row_at(const Frame *frame, int x, int y)
{
    if (frame->panel->is_map)
        return map_row_at(frame, x, y);
    const int line = y - frame->body.y;
    return frame->rows && line >= 0 && line < frame->body.height && frame->top + line < (int)frame->rows->len
               ? frame->top + line
               : NONE;
}

static void point(Ui *ui, const Input *input)
{
    for (int pane = 0; input->type == INPUT_CLICK && input->y == 0 && pane < PANE_COUNT; pane++)
        if (input->x >= ui->tab_ends[pane] && input->x < ui->tab_ends[pane + 1])
            ui_show_pane(ui, pane);
    OpenPage *page = ui_page(ui);
    for (int i = 0; input->y > 0 && i < page->count; i++) {
        const Frame *frame = &page->frames[i];
        if (!rect_holds(frame->area, input->x, input->y) || !frame_takes_focus(page, frame))
            continue;
        const bool had_focus = page->focus == i;
        const int row = row_at(frame, input->x, input->y);
        page->focus = i;
        if (input->type == INPUT_WHEEL)
            open_page_move(page, WHEEL_ROWS * input->key);
        else if (row != NONE && !open_page_select(page, row) && had_focus)
            open_row(ui);
        return;
    }
}

// A finished request stays in view until the next key.
static void dismiss_news(Ui *ui)
{
    g_clear_pointer(&ui->message, g_free);
    const GPtrArray *batches = ui_batches(ui);
    const Batch *newest = batches->len ? batches->pdata[batches->len - 1] : NULL;
    if (newest && newest->state == BATCH_DONE) {
        g_free(ui->session.dismissed);
        ui->session.dismissed = g_strdup(newest->record.key);
    }
}

static void act_on(Ui *ui, const Input *input)
{
    const Session *session = &ui->session;
    ui->dirty = true;
    if (input->type == INPUT_KEY)
        dismiss_news(ui);
    if (input->type < INPUT_RESIZE)
        ui->steered_at = ev_time();
    // At once, and not after whatever else this turn of the loop has to do.
    if (input->type == INPUT_DRAINED) {
        screen_update(ui);
    } else if (input->type == INPUT_RESIZE) {
        ui_rebuild(ui);
    } else if (ui->prompt && input->type <= INPUT_PASTE) {
        edit_prompt(ui, input);
    } else if (input->type == INPUT_PASTE) {
        ui_say(ui, ROLE_DIM, "Pasted text counts only after / or :");
    } else if (session->asked) {
        const Batch *batch = ui_asked_batch(ui);
        if (input->type == INPUT_KEY && batch && batch->state == session->asked_state)
            answer_question(ui, batch, input);
    } else if (input->type == INPUT_KEY) {
        keys_press(ui, input->key);
    } else if (!ui->prompt) {
        point(ui, input);
    }
    if (input->type == INPUT_KEY && input->key == 'y' && input->alone)
        ui->yes_at = ev_time();
}

static bool must_wait(Ui *ui, const Input *input)
{
    const bool is_bound =
        ui->prompt ? ui->prompt == PROMPT_FILTER && is_arrow(input->key) : !ui->session.asked;
    return input->type == INPUT_KEY && is_bound && keys_must_wait(ui, input->key);
}

void input_handle(void *context, const Input *input)
{
    Ui *ui = context;
    if (input->type >= INPUT_RESIZE || (!ui->held.length && !must_wait(ui, input))) {
        act_on(ui, input);
        return;
    }
    Input *held = g_memdup2(input, sizeof *input);
    // It was typed before any question that it may meet.
    held->alone = false;
    g_queue_push_tail(&ui->held, held);
    ui_say(ui, ROLE_DIM, "Working… what you type comes next.");
    ui->dirty = true;
}

void input_catch_up(Ui *ui)
{
    const Deadline deadline = deadline_of_slice();
    while (ui->held.length && !must_wait(ui, g_queue_peek_head(&ui->held)) && !deadline_passed(deadline)) {
        g_autofree Input *input = g_queue_pop_head(&ui->held);
        g_clear_pointer(&ui->message, g_free);
        act_on(ui, input);
    }
}
