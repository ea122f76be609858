/* A bundle as bytes. */
#pragma once

#include "policy/rules/bundle.h"

/*
 * Without `keep_paths`, layer files are named by their last component and sources by their hash
 * alone, so that the same layers give the same bytes wherever they lie.
 */
void bundle_encode(const struct bundle *bundle, bool keep_paths, struct buffer *out);
/* The raw array of struct sock_filter, which is little-endian on both architectures. */
void filter_encode(struct filter filter, struct buffer *out);
