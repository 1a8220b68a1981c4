/* Exceptions. One that the runtime throws is only a class and a fault until a script catches it. */
#include "runtime/dotnet/running.h"
#include "runtime/dotnet/string.h"

/* The fields of Exception, as core/system.cs declares them. */
enum { MESSAGE, INNER, PLACE, NUMBER, SOURCE, PARAMETER, FIELD_COUNT };

DtsxMethod dtsx_net_exception_to_string;

static const DtsxClass classes[] = {
#define EXCEPTION(space, own_name, base_name, message)                          \
  {.name = #space "." #own_name,                                                \
   .base = NET_##own_name == NET_Exception ? &dtsx_net_classes[DTSX_NET_OBJECT] \
                                           : &classes[NET_##base_name],         \
   .code = DTSX_NET_OBJECT,                                                     \
   .to_string = dtsx_net_exception_to_string},
#include "runtime/dotnet/exceptions.def"
#undef EXCEPTION
};

static const char *const standard_messages[] = {
#define EXCEPTION(space, name, base, message) message,
#include "runtime/dotnet/exceptions.def"
#undef EXCEPTION
};

DtsxStatus net_throw_fault(DtsxScript *script, NetException kind, DtsxStatus status) {
  if (status != DTSX_OK) {
    running_of(script)->exception = value_null();
    running_of(script)->thrown = &classes[kind];
  }
  return status;
}

DtsxStatus net_throw(DtsxScript *script, NetException kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = arena_vformat(&script->env->arena, format, arguments);
  va_end(arguments);
  return net_throw_fault(script, kind,
                         env_fail(script->env, DTSX_FAILED, DIAG_SCRIPT_EXCEPTION, "%s", message));
}

DtsxStatus net_throw_plain(DtsxScript *script, NetException kind) {
  return net_throw(script, kind, "%s", standard_messages[kind]);
}

DtsxStatus net_from_scope(DtsxScript *script, DtsxStatus status) {
  if (status != DTSX_OK)
    env_move_fault(script->env, scope_env(script->scope));
  return status;
}

DtsxStatus net_require(DtsxScript *script, const DtsxValue *argument, const char *name) {
  return value_is_null(argument) ? net_throw(script, NET_ArgumentNullException,
                                             "Value cannot be null.\r\nParameter name: %s", name)
                                 : DTSX_OK;
}

DtsxStatus net_check_range(DtsxScript *script, int64_t start, int64_t count, int64_t length) {
  if (start >= 0 && count >= 0 && start <= length - count)
    return DTSX_OK;
  return net_throw(script, NET_ArgumentOutOfRangeException,
                   "Index %ld and count %ld do not lie within a length of %ld.", start, count,
                   length);
}

DtsxStatus dtsx_net_fail(DtsxScript *script, DtsxFailure failure) {
  static const NetException kinds[] = {[DTSX_NET_NULL_REFERENCE] = NET_NullReferenceException,
                                       [DTSX_NET_OVERFLOW] = NET_OverflowException,
                                       [DTSX_NET_DIVIDE_BY_ZERO] = NET_DivideByZeroException,
                                       [DTSX_NET_COLUMN_IS_NULL] = NET_ColumnIsNullException};
  if (failure == DTSX_NET_NO_ROW)
    return net_throw(script, NET_InvalidOperationException,
                     "The buffer has no current row; call AddRow or NextRow first.");
  if (failure == DTSX_NET_NO_VALUE)
    return net_throw(script, NET_InvalidOperationException, "Nullable object must have a value.");
  return net_throw_plain(script, kinds[failure]);
}

NATIVE(rethrow) {
  running_of(script)->exception = in[0];
  return DTSX_FAILED;
}

NATIVE(raise) {
  if (value_is_null(&in[0]))
    return net_throw_plain(script, NET_NullReferenceException);
  ((DtsxValue *)in[0].object)[PLACE] = script->place ? value_string(script->place) : value_null();
  return dtsx_net_rethrow(script, in, out);
}

/* What an option should have supplied or allowed is not the script's to handle: on Windows it would
 * not have happened, and a catch block would hide it. */
static bool can_be_caught(const DtsxEnv *env, DtsxStatus status) {
  DiagCode code = env->fault.code;
  bool is_unrouted =
      code == DIAG_UNROUTED_CONNECTION || code == DIAG_BAD_ROUTE || code == DIAG_EMBEDDED_LIMIT;
  return status != DTSX_CANCELLED && code != DIAG_LIMIT && code != DIAG_UNMAPPED_PATH &&
         code != DIAG_SANDBOX && code != DIAG_UNSUPPORTED && code != DIAG_MISSING_LIBRARY &&
         !is_unrouted;
}

static const DtsxClass *class_of_fault(const RunningScript *running) {
  if (running->thrown)
    return running->thrown;
  return &classes[running->env.fault.code == DIAG_FILE_ACCESS ? NET_IOException
                                                              : NET_DtsRuntimeException];
}

DtsxStatus dtsx_net_catch(DtsxScript *script, DtsxStatus status, DtsxValue *exception) {
  RunningScript *running = running_of(script);
  *exception = running->exception;
  if (value_is_null(exception)) {
    if (!can_be_caught(script->env, status))
      return status;
    DtsxValue *fields = dtsx_net_cells(script, FIELD_COUNT);
    fields[MESSAGE] = net_c_string(script, script->env->fault.message);
    fields[PLACE] = script->place ? value_string(script->place) : value_null();
    fields[NUMBER] = value_integer(script->env->fault_number);
    fields[INNER] = fields[SOURCE] = fields[PARAMETER] = value_null();
    *exception = net_object(fields, class_of_fault(running));
  }
  env_clear_fault(script->env);
  running->exception = value_null();
  running->thrown = NULL;
  return DTSX_OK;
}

static void describe(const DtsxValue *exception, Buffer *text) {
  enum { MOST_CAUSES = 16 };
  for (int i = 0; i < MOST_CAUSES && !value_is_null(exception); i++) {
    const DtsxValue *fields = exception->object;
    buffer_format(text, "%s%s: ", i ? " ---> " : "", net_class_of(exception)->name);
    net_add_text(text, fields[MESSAGE]);
    exception = &fields[INNER];
  }
}

NATIVE(exception_to_string) {
  Buffer text = {0};
  describe(&in[0], &text);
  const DtsxValue *place = &((DtsxValue *)in[0].object)[PLACE];
  if (!value_is_null(place))
    buffer_format(&text, "\r\n   at %s", place->bytes);
  return give(out, net_string_from(script, &text));
}

DtsxStatus report_exception(DtsxScript *script, DtsxStatus status, DtsxEnv *env) {
  const char *place = script->place;
  DtsxValue exception;
  bool keeps_code = value_is_null(&running_of(script)->exception) &&
                    script->env->fault.code != DIAG_SCRIPT_EXCEPTION;
  if (keeps_code || dtsx_net_catch(script, status, &exception) != DTSX_OK) {
    env_move_fault(env, script->env);
  } else {
    Buffer text = {0};
    describe(&exception, &text);
    env_fail(env, DTSX_FAILED, DIAG_SCRIPT_EXCEPTION, "%s", buffer_string(&text));
    env_hint(env, "correct the script or its input, or catch the exception in the script");
    buffer_free(&text);
    place = ((DtsxValue *)exception.object)[PLACE].bytes;
  }
  if (place)
    env_data(env, "%s%s%s", place, env->fault.data ? "; " : "",
             env->fault.data ? env->fault.data : "");
  return status == DTSX_CANCELLED ? status : DTSX_FAILED;
}

NATIVE(basic_set_error) {
  running_of(script)->last_error = in[0];
  return DTSX_OK;
}

NATIVE(basic_last_error) {
  return give(out, running_of(script)->last_error);
}
