/* SHA-1, as in FIPS 180-4. Only for git's object names. */
#pragma once

#include "base/text.h"

enum { SHA1_SIZE = 20 };

void sha1(const void *bytes, size_t length, uint8_t digest[static SHA1_SIZE]);
