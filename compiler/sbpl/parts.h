/* What the files that write the profile share. */
#pragma once

#include "base/places.h"
#include "base/sandbox.h"
#include "base/sbpl_text.h"
#include "compiler/sbpl/pattern.h"

/*
 * Adds "(HEAD FILTER…)" as several rules if the list is long, and none if it is empty: a rule
 * without filters would match everything. `also` is NULL, or filters that must hold as well.
 */
void add_rules(struct buffer *out, const char *head, const string_list *filters, const char *also);
string_list filters_of_rules(struct arena *arena, const path_rules *rules, enum path_case folding);

void add_file_rules(struct buffer *out, const struct filesystem_rules *rules);
/* denyRead and the secrets, less what allowRead reopens. */
void add_read_denials(struct buffer *out, const struct filesystem_rules *rules);
/* Whether the profile can work out that this grant lies deeper than this denial. */
bool can_reopen(struct shape denial, struct shape grant);
