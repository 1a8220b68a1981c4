/* The operators and casts of expressions, where generated code does not work them out itself. */
#include <math.h>

#include "dtsx/expression.h"
#include "runtime/value/collation.h"
#include "runtime/value/convert.h"
#include "runtime/value/decimal.h"
#include "runtime/value/format.h"

/* What SSIS puts in ErrorCode for a NULL condition. */
enum { NULL_CONDITION_NUMBER = -1071607764 };

static bool calculate_real(const DtsxOperation *operation, double left, double right,
                           DtsxValue *out) {
  int32_t symbol = operation->symbol;
  double result = symbol == '+'   ? left + right
                  : symbol == '-' ? left - right
                  : symbol == '*' ? left * right
                                  : left / right;
  *out = value_real(operation->result.kind == DT_R4 ? (float)result : result);
  return isfinite(out->real);
}

static bool calculate_exact(const DtsxOperation *operation, Decimal left, Decimal right,
                            DtsxValue *out) {
  const DtsxType *type = &operation->result;
  int32_t symbol = operation->symbol;
  __typeof__(decimal_add) *calculate = symbol == '+'   ? decimal_add
                                       : symbol == '-' ? decimal_subtract
                                       : symbol == '*' ? decimal_multiply
                                       : symbol == '/' ? decimal_divide
                                                       : decimal_remainder;
  Rounding rounding = type->kind == DT_CY ? ROUND_HALF_EVEN
                      : symbol == '/'     ? ROUND_TOWARD_ZERO
                                          : ROUND_HALF_AWAY;
  Int128 count;
  return calculate(left, right, decimal_scale_of(type), rounding, &count) &&
         decimal_store(type, count, out);
}

DtsxStatus dtsx_calculate(DtsxEnv *env, const DtsxOperation *operation, const DtsxValue *left,
                          const DtsxValue *right, DtsxValue *out) {
  if (kind_family(operation->result.kind) == FAMILY_REAL
          ? calculate_real(operation, left->real, right->real, out)
          : calculate_exact(operation, decimal_of(&operation->left, left),
                            decimal_of(&operation->right, right), out))
    return DTSX_OK;
  char left_text[FORMAT_BRIEF_SIZE], right_text[FORMAT_BRIEF_SIZE];
  format_brief(left_text, &operation->left, left);
  format_brief(right_text, &operation->right, right);
  if ((operation->symbol == '/' || operation->symbol == '%') &&
      dtsx_sign(&operation->right, right) == 0) {
    env_fail(env, DTSX_BAD_OPERAND, DIAG_DIVISION_BY_ZERO, "%s %c %s divides by zero", left_text,
             operation->symbol, right_text);
    env->fault.hint = "test the divisor first: d == 0 ? 0 : n / d";
    return DTSX_BAD_OPERAND;
  }
  env_fail(env, DTSX_OVERFLOW, DIAG_OUT_OF_RANGE, "%s %c %s is out of the range of %s", left_text,
           operation->symbol, right_text, type_name(&env->fault_text, &operation->result));
  env->fault.hint = "cast an operand to a wider type; a cast around the operation comes too late";
  return DTSX_OVERFLOW;
}

bool dtsx_overflows(int64_t left, int32_t symbol, int64_t right, int64_t *out) {
  if (symbol == '*')
    return __builtin_mul_overflow(left, right, out);
  return symbol == '+' ? __builtin_add_overflow(left, right, out)
                       : __builtin_sub_overflow(left, right, out);
}

int64_t dtsx_divide_to_even(int64_t count, int64_t unit) {
  int64_t quotient = count / unit;
  int64_t rest = count - quotient * unit;
  if (2 * (rest < 0 ? -rest : rest) + (quotient & 1) > unit)
    quotient += rest < 0 ? -1 : 1;
  return quotient;
}

int64_t dtsx_compare_exact(const DtsxType *left_type, const DtsxValue *left,
                           const DtsxType *right_type, const DtsxValue *right) {
  return decimal_compare(decimal_of(left_type, left), decimal_of(right_type, right));
}

int64_t dtsx_compare_text(int32_t locale, const DtsxValue *left, const DtsxValue *right) {
  return collation_compare((Collation){.locale = locale}, left->bytes, (size_t)left->size,
                           right->bytes, (size_t)right->size);
}

static inline uint64_t bits_differing(const char *left, const char *right, size_t size) {
  uint64_t first = 0, second = 0;
  memcpy(&first, left, size);
  memcpy(&second, right, size);
  return first ^ second;
}

int64_t dtsx_bytes_differ(const char *left, const char *right, int64_t size) {
  enum { HALF = sizeof(uint32_t), WORD = sizeof(uint64_t) };
  if (size >= HALF && size < WORD)
    return (bits_differing(left, right, HALF) |
            bits_differing(left + size - HALF, right + size - HALF, HALF)) != 0;
  if (size >= WORD && size <= 2 * WORD)
    return (bits_differing(left, right, WORD) |
            bits_differing(left + size - WORD, right + size - WORD, WORD)) != 0;
  return size > 0 && (*left != *right || memcmp(left, right, (size_t)size) != 0);
}

DtsxStatus dtsx_cast(DtsxEnv *env, const DtsxConversion *how, bool may_cut, const DtsxValue *in,
                     DtsxValue *out) {
  DtsxStatus status = dtsx_convert(env, how, in, out);
  if (status != DTSX_TRUNCATED || !may_cut)
    return status;
  env_clear_fault(env);
  return DTSX_OK;
}

DtsxStatus dtsx_fail_null_condition(DtsxEnv *env, const char *operand) {
  env_fail(env, DTSX_BAD_OPERAND, DIAG_NULL_CONDITION, "the condition is NULL%s%s%s",
           operand ? ", because " : "", operand ? operand : "", operand ? " is NULL" : "");
  env->fault.hint = "test for NULL first: !ISNULL(x) && ...";
  env->fault_number = NULL_CONDITION_NUMBER;
  return DTSX_BAD_OPERAND;
}
