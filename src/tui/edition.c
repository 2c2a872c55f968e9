#include "tui/edition.h"

int screen_panels(const Page *page, const Panel **panels)
{
    int count = 0;
    for (const Panel *panel = page->panels; panel_exists(panel); panel++)
        if (!panel->command_only)
            panels[count++] = panel;
    return count;
}

Edition *edition_new(View view)
{
    const Page *page = view.place.page;
    view.arena = arena_new(16 * KIB);
    Edition *edition = ARENA_NEW(view.arena, Edition, 1);
    *edition = (Edition){view, .documents = arena_list(view.arena), .documents_had = arena_list(view.arena)};
    edition->count = screen_panels(page, edition->panels);
    if (page->documents)
        page->documents(&edition->view, edition->documents);
    EACH (const char, key, edition->documents)
        g_ptr_array_add(edition->documents_had, (void *)model_get(view.model, KIND_DOCUMENT, key));
    if (page->prepare)
        page->prepare(&edition->view);
    return edition;
}

void edition_free(Edition *edition)
{
    if (edition)
        arena_free(edition->view.arena);
}

void edition_list_next(Edition *edition, const Arrangement *arrangements)
{
    const int index = edition->listed++;
    const Panel *panel = edition->panels[index];
    Content *content = &edition->contents[index];
    if (panel->table) {
        content->listing = listing_new(&edition->view, panel->table);
        content->caption =
            panel->table->caption ? panel->table->caption(&edition->view, content->listing->all) : NULL;
        listing_arrange(content->listing, &edition->view, arrangements[index]);
    } else {
        content->doc = doc_new(edition->view.arena);
        content->doc->deadline = deadline_of_slice();
        panel->write(&edition->view, content->doc);
    }
}

bool edition_is_current(const Edition *edition)
{
    for (guint i = 0; i < edition->documents->len; i++)
        if (model_get(edition->view.model, KIND_DOCUMENT, edition->documents->pdata[i]) !=
            edition->documents_had->pdata[i])
            return false;
    return true;
}

// A text goes on from a place in its document, so not once that has been replaced.
static bool has_work(const Edition *edition, const Content *content)
{
    return content->listing ? content->listing->work != NULL
                            : content->doc->resume && edition_is_current(edition);
}

bool edition_is_complete(const Edition *edition)
{
    for (int i = 0; i < edition->count; i++)
        if (i >= edition->listed || has_work(edition, &edition->contents[i]))
            return false;
    return true;
}

bool edition_work(Edition *edition, const Arrangement *arrangements, Deadline deadline)
{
    while (edition->listed < edition->count && !deadline_passed(deadline))
        edition_list_next(edition, arrangements);
    for (int i = 0; i < edition->listed; i++) {
        const Content *content = &edition->contents[i];
        if (content->listing) {
            listing_work(content->listing, &edition->view, deadline);
        } else if (has_work(edition, content)) {
            content->doc->deadline = deadline;
            edition->panels[i]->write(&edition->view, content->doc);
        }
    }
    return edition_is_complete(edition);
}
