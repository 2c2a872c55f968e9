// Pages as text or as JSON, on standard output.
#pragma once

#include "cli/options.h"
#include "view/core/choice.h"

// Returns the exit status that the page calls for.
int print_page(const View *view, const Options *options);
// As JSON, when there is nothing else to print.
void print_sources_alone(const View *view);
// "argotop: ..." on standard error, made safe for the terminal.
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_doc_to_stdout(const Doc *doc, const Options *options);
void print_doc_to_stderr(const Doc *doc);
// NULL, after a complaint, if the options name what the page does not have.
const Choice *options_choice(Arena *arena, const Page *page, const Options *options);
