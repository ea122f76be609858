/* What the files that write the profile share. */
#pragma once

#include "compiler/sbpl/pattern.h"
#include "policy/rules/places.h"
#include "policy/rules/sandbox.h"
#include "policy/rules/sbpl_text.h"

/*
 * Adds "(HEAD FILTER…)" as several rules if the list is long, and none if it is empty: a rule
 * without filters would match everything. `also` is NULL, or filters that must hold as well.
 */
void sbpl_add_rules(struct buffer *out, const char *head, const string_list *filters,
                    const char *also);
string_list sbpl_filters_of_rules(struct arena *arena, const path_rules *rules,
                                  enum path_case folding);

void sbpl_add_file_rules(struct buffer *out, const struct filesystem_rules *rules);
/* denyRead and the secrets, less what allowRead reopens. */
void sbpl_add_read_denials(struct buffer *out, const struct filesystem_rules *rules);
/* Whether the profile can work out that this grant lies deeper than this denial. */
bool sbpl_can_reopen(struct shape denial, struct shape grant);
