/* Everyday magnitudes are worked out exactly in 128 bits. The rest go to the C library, which is
 * as exact and several times slower. */
#include "runtime/value/real.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/value/numeral.h"
#include "runtime/value/print.h"

enum {
  WORD_DIGITS = 19,   /* so many always fit 64 bits */
  EXACT_POWER = 22,   /* the last power of ten that a double holds exactly */
  DOUBLE_DIGITS = 17, /* SSIS writes so many */
  SINGLE_DIGITS = 8
};

static const double exact_powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

double real_of_digits(RealDigits number) {
  uint64_t digits = number.digits;
  int32_t power = abs(number.exponent);
  if (digits == 0)
    return 0;
  if (digits >> DBL_MANT_DIG == 0 && power <= EXACT_POWER)
    return number.exponent < 0 ? (double)digits / exact_powers[power]
                               : (double)digits * exact_powers[power];
  if (power <= WORD_DIGITS && number.exponent >= 0)
    return (double)(digits * (UInt128)powers_of_ten[power]);
  if (power <= WORD_DIGITS) {
    int shift = 64 + __builtin_clzll(digits);
    UInt128 dividend = (UInt128)digits << shift, divisor = (UInt128)powers_of_ten[power];
    UInt128 quotient = dividend / divisor;
    return ldexp((double)(quotient | (quotient * divisor != dividend)), -shift);
  }
  char text[2 * PRINT_SIZE], *end = print_unsigned(text, digits);
  *end = 'e';
  *print_integer(end + 1, number.exponent) = '\0';
  return strtod(text, NULL);
}

DtsxStatus real_parse(const char *text, size_t size, double *real) {
  Numeral numeral;
  if (!numeral_split(text, size, &numeral))
    return DTSX_CANNOT_CONVERT;
  int64_t written = numeral.whole_size + numeral.fraction_size, taken = 0;
  int64_t exponent = numeral.exponent - numeral.fraction_size;
  uint64_t digits = 0;
  while (taken < written && digits < powers_of_ten[WORD_DIGITS - 1])
    digits = digits * 10 + (uint64_t)numeral_digit(&numeral, taken++);
  if (taken == written && llabs(exponent) <= INT16_MAX) {
    double magnitude = real_of_digits((RealDigits){digits, (int32_t)exponent});
    *real = numeral.negative ? -magnitude : magnitude;
  } else {
    Buffer terminated = {0};
    buffer_add(&terminated, text, size);
    *real = strtod(buffer_string(&terminated), NULL);
    buffer_free(&terminated);
  }
  return isfinite(*real) ? DTSX_OK : DTSX_OVERFLOW;
}

static bool round_in_128_bits(double magnitude, int32_t significant, RealDigits *number) {
  int binary_exponent;
  uint64_t mantissa = (uint64_t)(frexp(magnitude, &binary_exponent) * 0x1p53);
  int shift = DBL_MANT_DIG - binary_exponent;
  if (shift < 1 || shift > 127)
    return false;
  /* Times log10(2); this is the place of the first digit, or one too high. */
  int32_t power = significant - 1 - ((binary_exponent * 1233 + 4096 * 64) / 4096 - 64);
  for (; power >= 0 && power <= EXACT_POWER; power++) {
    UInt128 scaled = mantissa * (UInt128)powers_of_ten[power], half = (UInt128)1 << (shift - 1);
    uint64_t digits = (uint64_t)(scaled >> shift);
    if (digits < powers_of_ten[significant - 1])
      continue;
    UInt128 rest = scaled & (2 * half - 1);
    *number = (RealDigits){digits + (rest > half || (rest == half && digits & 1)), -power};
    return true;
  }
  return false;
}

static RealDigits round_by_library(double magnitude, int32_t significant) {
  char text[REAL_TEXT_SIZE], *at = text;
  snprintf(text, sizeof text, "%.*e", MIN(significant, DOUBLE_DIGITS) - 1, magnitude);
  uint64_t digits = 0;
  for (; *at && *at != 'e'; at++)
    if (is_digit(*at))
      digits = digits * 10 + (uint64_t)(*at - '0');
  return (RealDigits){digits, *at ? (int32_t)strtol(at + 1, NULL, 10) - (significant - 1) : 0};
}

RealDigits real_digits(double real, int32_t significant) {
  RealDigits number = {0};
  if (real == 0 || !isfinite(real))
    return number;
  if (!round_in_128_bits(fabs(real), significant, &number))
    number = round_by_library(fabs(real), significant);
  while (number.digits && number.digits % 10000 == 0)
    number = (RealDigits){number.digits / 10000, number.exponent + 4};
  while (number.digits && number.digits % 10 == 0)
    number = (RealDigits){number.digits / 10, number.exponent + 1};
  return number;
}

RealDigits real_shortest_digits(double real, bool is_single) {
  double magnitude = fabs(real);
  int32_t significant = is_single ? FLT_DIG : DBL_DIG;
  if (magnitude < (is_single ? FLT_MIN : DBL_MIN))
    significant = 1;
  for (; significant < DOUBLE_DIGITS; significant++) {
    RealDigits number = real_digits(real, significant);
    double read_back = real_of_digits(number);
    if ((is_single ? (float)read_back : read_back) == magnitude)
      return number;
  }
  return real_digits(real, DOUBLE_DIGITS);
}

/* Plain if that takes at most `most_plain` digits on each side of the point. */
static char *print_digits(char *out, double real, RealDigits number, int32_t most_plain) {
  if (real < 0)
    *out++ = '-';
  if (!isfinite(real))
    return stpcpy(out, isnan(real) ? "NaN" : "Infinity");
  char digits[PRINT_SIZE];
  int32_t count = (int32_t)(print_unsigned(digits, number.digits) - digits);
  int32_t whole = count + number.exponent, power = 0;
  if (whole > most_plain || -number.exponent > most_plain) {
    power = whole - 1;
    whole = 1;
  }
  if (whole <= 0)
    *out++ = '0';
  for (int32_t i = MIN(whole, 0); i < MAX(count, whole); i++) {
    if (i == whole)
      *out++ = '.';
    *out++ = i >= 0 && i < count ? digits[i] : '0';
  }
  if (power == 0)
    return out;
  return print_unsigned(stpcpy(out, power < 0 ? "E-" : "E+"), (uint64_t)abs(power));
}

char *real_print(char *out, double real, bool is_single) {
  int32_t significant = is_single ? SINGLE_DIGITS : DOUBLE_DIGITS;
  return print_digits(out, real, real_digits(real, significant), significant);
}

char *real_print_shortest(char *out, double real, bool is_single) {
  return print_digits(out, real, real_shortest_digits(real, is_single), DOUBLE_DIGITS + 3);
}
