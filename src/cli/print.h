// Pages as text or as JSON, on standard output.
#pragma once

#include "cli/options.h"

// Returns the exit status that the page calls for.
int print_page(const View *view, const Options *options);
// As JSON, when there is nothing else to print.
void print_sources_alone(const View *view);
// "argotop: ..." on standard error, made safe for the terminal.
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_doc_to_stderr(const Doc *doc);
