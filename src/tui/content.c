// Lists, filters and writes a page's panels, a slice at a time.
#include "tui/content.h"

int screen_panels(const Page *page, const Panel **panels)
{
    int count = 0;
    for (const Panel *panel = page->panels; panel_exists(panel); panel++)
        if (!panel->command_only)
            panels[count++] = panel;
    return count;
}

PageContent *content_new(View view)
{
    const Page *page = view.place.page;
    view.arena = arena_new(16 * KIB);
    PageContent *content = ARENA_NEW(view.arena, PageContent, 1);
    *content =
        (PageContent){.view = view, .details = arena_list(view.arena), .details_had = arena_list(view.arena)};
    content->count = screen_panels(page, content->panels);
    view_details(&content->view, content->details);
    EACH (const char, key, content->details)
        g_ptr_array_add(content->details_had, (void *)snapshot_get(view.snapshot, KIND_DETAIL, key));
    return content;
}

bool content_prepare(PageContent *content, Deadline deadline)
{
    content->prepared = content->prepared || view_prepare(&content->view, deadline);
    return content->prepared;
}

void content_free(PageContent *content)
{
    if (content)
        arena_free(content->view.arena);
}

void content_list_next(PageContent *content, const Arrangement *arrangements)
{
    const int index = content->listed++;
    const Panel *panel = content->panels[index];
    PanelContent *part = &content->parts[index];
    if (panel->table) {
        part->listing = listing_new(&content->view, panel->table);
        part->caption =
            panel->table->caption ? panel->table->caption(&content->view, part->listing->all) : NULL;
        listing_arrange(part->listing, &content->view, arrangements[index]);
    } else if (panel->charts) {
        panel->charts(&content->view, part->charts = arena_list(content->view.arena));
    } else {
        part->doc = doc_new(content->view.arena);
        part->doc->deadline = deadline_of_slice();
        panel->write(&content->view, part->doc);
    }
}

bool content_is_current(const PageContent *content, const Snapshot *snapshot)
{
    for (guint i = 0; i < content->details->len; i++)
        if (snapshot_get(snapshot, KIND_DETAIL, content->details->pdata[i]) != content->details_had->pdata[i])
            return false;
    return true;
}

static bool has_work(const PanelContent *part)
{
    return part->listing ? part->listing->work != NULL : part->doc && part->doc->unfinished;
}

bool content_is_complete(const PageContent *content)
{
    for (int i = 0; i < content->count; i++)
        if (i >= content->listed || has_work(&content->parts[i]))
            return false;
    return true;
}

bool content_work(PageContent *content, const Arrangement *arrangements, Deadline deadline)
{
    if (!content->listed && !content_prepare(content, deadline))
        return false;
    while (content->listed < content->count && !deadline_passed(deadline))
        content_list_next(content, arrangements);
    for (int i = 0; i < content->listed; i++) {
        const PanelContent *part = &content->parts[i];
        if (part->listing) {
            listing_work(part->listing, &content->view, deadline);
        } else if (has_work(part)) {
            part->doc->deadline = deadline;
            content->panels[i]->write(&content->view, part->doc);
        }
    }
    return content_is_complete(content);
}
