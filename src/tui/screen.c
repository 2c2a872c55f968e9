// The whole screen: top bar, headline, the demo's caption, the page or a question, and the status bar.
#include "actions/actions.h"
#include "tui/canvas.h"
#include "tui/keys.h"
#include "tui/ui.h"
#include "view/pages/installations.h"
#include "view/pages/requests.h"
#include "view/pages/sources.h"

constexpr int MOST_CAPTION_ROWS = 3;
constexpr int CAPTION_MARGIN = 18;
constexpr int ROOMY_WIDTH = 140;
constexpr int ROOMY_HEIGHT = 20;

// The left one gives way to the right one.
static void paint_pair(const View *view, int y, const Doc *left, const Doc *right)
{
    const int right_width = doc_line_width(right, 0);
    const int start = right_width < view->width * 2 / 3 ? view->width - 1 - right_width : view->width;
    pen_put_line(&(Pen){.x = 1, .y = y, .end = start - (right_width > 0)}, left, 0);
    pen_put_line(&(Pen){.x = start, .y = y, .end = view->width}, right, 0);
}

// A fault may take a second row, as its cause tends to come last. Returns the rows used.
static int paint_headline(Ui *ui, const View *view, int screen_height)
{
    Doc *headline = doc_new(view->arena), *aside = doc_new(view->arena);
    if (view->place.page == &INSTALLATIONS_PAGE) {
        write_roster_headline(view, headline);
        doc_end(aside, NONE);
    } else if (write_replay_trouble(ui, headline)) {
        doc_end(headline, NONE);
        doc_end(aside, NONE);
    } else {
        write_headline(view, headline, aside);
    }
    const int aside_width = doc_line_width(aside, 0), room = view->width - 3 - aside_width;
    guint count;
    if (doc_line_width(headline, 0) <= room || doc_spans(headline, 0, &count)->role != ROLE_BAD ||
        screen_height < ROOMY_HEIGHT) {
        paint_pair(view, 1, headline, aside);
        return 1;
    }
    g_array_index(headline->lines, Line, 0).hang = 2;
    canvas_doc((Rect){.x = 1, .y = 1, .width = room, .height = 2}, headline, 0, NULL);
    pen_put_line(&(Pen){.x = room + 2, .y = 1, .end = view->width}, aside, 0);
    return 2;
}

static int paint_caption(const Ui *ui, const View *view, Rect room)
{
    const StageState stage = ui_stage(ui)->state(installation_backend(ui->session.installation));
    Doc *doc = doc_new(view->arena);
    doc_add(doc, ROLE_BADGE, " %d/%d%s ", stage.step, stage.step_count, stage.paused ? " paused" : "");
    doc_add(doc, ROLE_SIMULATED, " %s", text_or(stage.caption, stage.title));
    const char *keys = arena_printf(view->arena, "   %s next step  %s pause",
                                    binding_first_key(view->arena, binding_for(demo_step)),
                                    binding_first_key(view->arena, binding_for(toggle_pause)));
    if (text_width(text_or(stage.caption, stage.title)) + text_width(keys) + CAPTION_MARGIN < room.width)
        doc_put(doc, ROLE_DIM, keys);
    doc_end(doc, 0);
    const Rect area = {.x = 1,
                       .y = room.y,
                       .width = room.width - 2,
                       .height = MIN(doc_height(doc, room.width - 2, MOST_CAPTION_ROWS),
                                     MIN(MOST_CAPTION_ROWS, room.height / 4))};
    canvas_doc(area, doc, 0, NULL);
    return area.height;
}

static void paint_question(Ui *ui, const View *view, const Batch *batch, Rect room)
{
    Session *session = &ui->session;
    Doc *doc = doc_new(view->arena);
    write_question(view, doc, batch);
    const Rect inside = frame_inside(room);
    session->question_top = CLAMP(session->question_top, 0, (int)doc_last_top(doc, inside));
    Pen title = canvas_frame(room, ROLE_WARNING);
    pen_put(&title, ROLE_TITLE, " Confirm ");
    const guint end = canvas_doc(inside, doc, (guint)session->question_top, NULL);
    if (end < doc->lines->len)
        pen_put(&title, ROLE_WARNING,
                arena_printf(view->arena, "· %u more lines below ", doc->lines->len - end));
}

static void write_hint(Doc *doc, const char *keys, const char *meaning)
{
    doc_put(doc, ROLE_ACCENT, keys);
    doc_add(doc, ROLE_DIM, " %s  ", meaning);
}

// Help is always offered; the other hints are as many as fit.
static void write_hints(Ui *ui, Doc *doc, int room)
{
    const Binding *help = binding_for(show_help);
    room -= text_width(binding_first_key(doc->arena, help)) + text_width(help->hint) + 1;
    if (g_hash_table_size(ui->session.marks)) {
        const char *marked = arena_printf(doc->arena, "%u marked  ", g_hash_table_size(ui->session.marks));
        doc_put(doc, ROLE_WARNING, marked);
        room -= text_width(marked);
    }
    for (const Binding *binding = BINDINGS; binding->name; binding++) {
        const char *key = binding != help && binding->hint && binding_is_offered(ui, binding)
                              ? binding_first_key(doc->arena, binding)
                              : "";
        if (*key && binding->with_next)
            key = arena_printf(doc->arena, "%s/%s", key, binding_first_key(doc->arena, binding + 1));
        if (*key && (room -= text_width(key) + text_width(binding->hint) + 3) >= 0)
            write_hint(doc, key, binding->hint);
    }
    doc_put(doc, ROLE_ACCENT, binding_first_key(doc->arena, help));
    doc_add(doc, ROLE_DIM, " %s", help->hint);
}

static void write_status(Ui *ui, const View *view, Doc *doc, int room)
{
    const Batch *asked = ui_asked_batch(ui);
    if (ui->prompt) {
        const char *typed = ui->typed->str;
        while (*typed && text_width(typed) > room - 3)
            typed = g_utf8_next_char(typed);
        doc_put(doc, ROLE_ACCENT, ui->prompt == PROMPT_FILTER ? "/" : ":");
        doc_put(doc, ROLE_PLAIN, typed);
        doc_put(doc, ROLE_BADGE, " ");
    } else if (asked) {
        write_hint(doc, "y", "yes");
        write_hint(doc, "Enter", "no");
        if (batch_offers_options(asked)) {
            write_hint(doc, "p", "prune");
            write_hint(doc, "d", "dry run");
        }
    } else {
        write_hints(ui, doc, MIN(room, view->width));
    }
    doc_end(doc, NONE);
}

// The last message, or else how the newest request is going; on a line of its own, as it may be long.
static int paint_news(const Ui *ui, const View *view, Rect room)
{
    const GPtrArray *batches = ui_batches(ui);
    const Batch *batch = batches->len ? batches->pdata[batches->len - 1] : NULL;
    const bool current = batch && !batch_asks(batch) && !text_is(batch->record.key, ui->session.dismissed);
    bool hopeless;
    const char *unrecorded = installation_recording_trouble(ui->session.installation, &hopeless);
    const Span news =
        ui->message ? (Span){.role = ui->message_role, .text = ui->message}
        : unrecorded && !current
            ? (Span){.role = ROLE_BAD, .text = arena_printf(view->arena, "Not recording: %s", unrecorded)}
        : current ? batch_progress(view, batch)
                  : (Span){};
    if (!news.text)
        return 0;
    Doc *doc = doc_new(view->arena);
    doc_line(doc, news.role, "%s%s", role_mark(news.role), news.text);
    const int height =
        MIN(doc_height(doc, room.width - 2, MOST_CAPTION_ROWS), MIN(MOST_CAPTION_ROWS, room.height / 2));
    canvas_doc((Rect){.x = 1, .y = room.y + room.height - height, .width = room.width - 2, .height = height},
               doc, 0, NULL);
    return height;
}

void screen_update(Ui *ui)
{
    if (!ui->dirty || !terminal_is_ours(ui->terminal))
        return;
    ui->dirty = false;
    g_autoptr(Arena) scratch = arena_new(8 * KIB);
    Session *session = &ui->session;
    const Rect screen = terminal_size(ui->terminal);
    View view =
        view_of_report(session->report, scratch, ui_page(ui)->place, installation_now(session->installation));
    view.width = screen.width;
    ui_choose_question(ui);

    canvas_begin();
    top_bar_paint(ui, &view);
    const int top = 1 + paint_headline(ui, &view, screen.height);
    Rect room = {.x = 0, .y = top, .width = screen.width, .height = MAX(screen.height - top - 1, 0)};
    const int caption_rows = on_demo(ui) ? paint_caption(ui, &view, room) : on_replay(ui) && room.height;
    if (on_replay(ui) && caption_rows)
        replay_paint(ui, &view, room.y);
    room.y += caption_rows;
    room.height -= caption_rows;
    room.height -= paint_news(ui, &view, room);
    if (session->asked)
        paint_question(ui, &view, ui_asked_batch(ui), room);
    else if (!paint_replay_trouble(ui, &view, room))
        open_page_paint(ui_page(ui), room, view.now, session->marks, session->motion);
    Doc *lights = doc_new(scratch), *status = doc_new(scratch);
    // The simulator and the logs have more keys than fit beside the lights.
    if (on_roster(ui) || on_replay(ui) || ((on_simulation(ui) || on_logs(ui)) && screen.width < ROOMY_WIDTH))
        doc_end(lights, NONE);
    else
        write_source_lights(&view, lights);
    write_status(ui, &view, status, screen.width - 3 - doc_line_width(lights, 0));
    if (screen.height > 2)
        paint_pair(&view, screen.height - 1, status, lights);
    canvas_end();
}
