/* What the class library does not support, as the compiler asks about it. */
#ifndef RUNTIME_DOTNET_GAPS_H
#define RUNTIME_DOTNET_GAPS_H

#include "runtime/base/arena.h"

/* `choices` has "|" between them. Letter case does not count. */
bool net_is_among(const char *text, const char *choices);

/* Why PCRE2 refuses a pattern that .NET may accept, whatever the options; or NULL. */
const char *net_pattern_gap(Arena *arena, const char *pattern);

#endif
