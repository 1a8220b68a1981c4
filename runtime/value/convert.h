/* Conversions between types, beside dtsx_convert. The kernels of scan.h are faster for the usual
 * spellings, and leave the rest to these. */
#ifndef RUNTIME_VALUE_CONVERT_H
#define RUNTIME_VALUE_CONVERT_H

#include "runtime/value/value.h"

/* NULL if values can have this type; else what is wrong with it. */
const char *type_defect(const DtsxType *type);

/* Whether the rest of the runtime can work with this cell, which came from a file. */
bool value_is_sound(const DtsxType *type, const DtsxValue *value);

/* Whether SSIS has such a conversion; a given value may still fail. */
bool types_convert(const DtsxType *from, const DtsxType *to);

/* Whether every value of `from` is, as it stands, the same value of `to`. */
bool type_widens(const DtsxType *from, const DtsxType *to);

/* Reads text as a value of any type, under the locale and --date-order. Text and bytes in the
 * result may borrow from `text`. */
DtsxStatus value_parse(DtsxEnv *env, const DtsxType *type, int32_t locale, const char *text,
                       size_t size, DtsxValue *out);

/* Cuts text to its type's length and code page, and returns DTSX_TRUNCATED if that lost any. */
DtsxStatus value_fit_text(DtsxEnv *env, const DtsxType *type, DtsxValue *text);

#endif
