#include "backend/demo/agenda.h"

#include "util/base.h"

typedef struct {
    double time;
    Handle handle;
    void (*fire)(void *context);
    void *context;
} Appointment;

struct Agenda {
    GTree *by_time;
    GHashTable *by_handle; // owns the appointments
    Handle last_handle;
};

static int compare_appointments(const void *left, const void *right)
{
    const Appointment *a = left, *b = right;
    return a->time != b->time ? compare_numbers(a->time, b->time)
                              : (a->handle > b->handle) - (a->handle < b->handle);
}

Agenda *agenda_new(void)
{
    Agenda *agenda = g_new(Agenda, 1);
    *agenda = (Agenda){g_tree_new(compare_appointments),
                       g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    return agenda;
}

void agenda_free(Agenda *agenda)
{
    g_tree_unref(agenda->by_time);
    g_hash_table_unref(agenda->by_handle);
    g_free(agenda);
}

Handle agenda_reserve(Agenda *agenda)
{
    return ++agenda->last_handle;
}

Handle agenda_add(Agenda *agenda, double time, void (*fire)(void *context), void *context)
{
    Appointment *appointment = g_new(Appointment, 1);
    *appointment = (Appointment){time, agenda_reserve(agenda), fire, context};
    g_tree_insert(agenda->by_time, appointment, NULL);
    g_hash_table_insert(agenda->by_handle, &appointment->handle, appointment);
    return appointment->handle;
}

void agenda_cancel(Agenda *agenda, Handle handle)
{
    const Appointment *appointment = g_hash_table_lookup(agenda->by_handle, &handle);
    if (!appointment)
        return;
    g_tree_remove(agenda->by_time, appointment);
    g_hash_table_remove(agenda->by_handle, &handle);
}

double agenda_next_time(const Agenda *agenda)
{
    GTreeNode *first = g_tree_node_first(agenda->by_time);
    return first ? ((const Appointment *)g_tree_node_key(first))->time : INFINITY;
}

void agenda_fire_next(Agenda *agenda)
{
    const Appointment due = *(const Appointment *)g_tree_node_key(g_tree_node_first(agenda->by_time));
    agenda_cancel(agenda, due.handle);
    due.fire(due.context);
}
