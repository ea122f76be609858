#include "policy/layers/suggest.h"

#include <ctype.h>

enum { LONGEST = 63 };

/* The length of the word without its separators, or LONGEST + 1 if it is longer. */
static size_t squeeze(const char *word, char out[LONGEST])
{
	size_t length = 0;

	for (; *word; word++) {
		if (*word == '-' || *word == '_')
			continue;
		if (length == LONGEST)
			return LONGEST + 1;
		out[length++] = (char)tolower((unsigned char)*word);
	}
	return length;
}

static size_t least(size_t left, size_t right)
{
	return left < right ? left : right;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *from, size_t rows, const char *to, size_t columns)
{
	uint8_t cost[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= rows; i++)
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;
			if (i && j)
				best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
				             (size_t)cost[i - 1][j - 1] +
				                     (from[i - 1] != to[j - 1]));
			if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
				best = least(best, (size_t)cost[i - 2][j - 2] + 1);
			cost[i][j] = (uint8_t)best;
		}
	return cost[rows][columns];
}

bool suggest_closest(struct suggestion *suggestion, const char *known)
{
	char from[LONGEST], to[LONGEST];
	const size_t rows = squeeze(suggestion->written, from), columns = squeeze(known, to);

	if (rows > LONGEST || columns > LONGEST)
		return false;
	const size_t distance = edit_distance(from, rows, to, columns);
	if (distance > (columns + 1) / 3 || (suggestion->best && distance >= suggestion->distance))
		return false;
	suggestion->best = known;
	suggestion->distance = distance;
	return true;
}

const char *suggest_hint(struct arena *arena, const struct suggestion *suggestion)
{
	return suggestion->best ? arena_printf(arena, "; did you mean '%s'?", suggestion->best)
	                        : "";
}
