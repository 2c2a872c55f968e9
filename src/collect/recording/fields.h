// The notation of the tables of fields. An id is never changed, and never given to another field.
#pragma once

#include "collect/recording/shape.h"

// NOLINTBEGIN(bugprone-macro-parentheses): types and member names cannot stand in parentheses
#define MEMBER(Type, member) (((Type *)0)->member)
#define PLACE(Type, member) .offset = offsetof(Type, member), .size = sizeof MEMBER(Type, member)
#define CODEC_OF(value)                                                                                      \
    _Generic(value,                                                                                          \
        const char *: &TEXT_CODEC,                                                                           \
        double: &DOUBLE_CODEC,                                                                               \
        int: &INT_CODEC,                                                                                     \
        bool: &BOOL_CODEC,                                                                                   \
        History: &HISTORY_CODEC)

// clang-format off
#define CODED(number, Type, member, ...) {.id = number, PLACE(Type, member), .codec = __VA_ARGS__}
// A text, a double, an int, a bool or a History.
#define VALUE(id, Type, member) CODED(id, Type, member, CODEC_OF(MEMBER(Type, member)))
#define REQUIRED(id, Type, member) CODED(id, Type, member, &TEXT_CODEC, .required = true)
// A required text by which an item is known in its list.
#define NAME(id, Type, member) CODED(id, Type, member, &TEXT_CODEC, .required = true, .identifies = true)
#define MASKED(id, Type, member, how) CODED(id, Type, member, &TEXT_CODEC, .mask = how)
#define UP_TO(id, Type, member, last) CODED(id, Type, member, &UNSIGNED_CODEC, .most = last)
#define TEXTS(id, Type, member) CODED(id, Type, member, &TEXTS_CODEC)
#define STRUCT(id, Type, member, of) CODED(id, Type, member, &STRUCT_CODEC, .shape = &of)
#define LIST(id, Type, member, of) CODED(id, Type, member, &LIST_CODEC, .shape = &of)
#define CHAIN(id, Type, member) CODED(id, Type, member, &CHAIN_CODEC, .shape = &RESOURCE_SHAPE)
#define ARRAY_OF(id, Type, member, ...) \
    CODED(id, Type, member, &ARRAY_CODEC, .element = &(const Field){.size = sizeof MEMBER(Type, member)[0], __VA_ARGS__})
#define VALUES(id, Type, member) ARRAY_OF(id, Type, member, .codec = CODEC_OF(MEMBER(Type, member)[0]))
#define STRUCTS(id, Type, member, of) ARRAY_OF(id, Type, member, .codec = &STRUCT_CODEC, .shape = &of)
#define UNSTORED(Type, member) {PLACE(Type, member)}
// Every record starts with one of these. The second is for the very many, whose time is not worth more.
#define RECORD VALUE(1, Record, read_at)
#define RECORD_TO_THE_SECOND CODED(1, Record, read_at, &SECOND_CODEC)
#define FOLLOW_UP RECORD, VALUE(2, FollowUp, flaw), UNSTORED(FollowUp, stamp)

#if __has_builtin(__builtin_clear_padding)
#define PADDING_CLEARER(Type) static void clear_##Type(void *value) { __builtin_clear_padding((Type *)value); }
#define CLEAR_PADDING(Type) clear_##Type
#else
#define PADDING_CLEARER(Type)
#define CLEAR_PADDING(Type) NULL
#endif

#define SHAPE(shape, Type, ...) \
    PADDING_CLEARER(Type) \
    static const Field shape##_FIELDS[] = {__VA_ARGS__}; \
    const Shape shape = {.name = #Type, .size = sizeof(Type), .fields = shape##_FIELDS, \
                         .count = G_N_ELEMENTS(shape##_FIELDS), .clear_padding = CLEAR_PADDING(Type)}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

extern const Shape RESOURCE_SHAPE, IGNORED_FIELD_SHAPE;
