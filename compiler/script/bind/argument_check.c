/* Some members of the class library support only certain values. A constant that a script gives one
 * is refused here; a value that the script computes can only be refused when it runs. */
#include "compiler/script/bind/binder.h"
#include "runtime/dotnet/gaps.h"
#include "runtime/value/locale.h"

static const Bound *constant_for(const Member *method, BoundList arguments, const char *parameter) {
  size_t first = arguments.count - method->parameters.count;
  for (size_t i = 0; i < method->parameters.count; i++) {
    const Bound *argument = arguments.items[first + i];
    if (strcmp(method->parameters.items[i].name, parameter) == 0)
      return argument->kind == BOUND_CONSTANT && !value_is_null(&argument->value) ? argument : NULL;
  }
  return NULL;
}

static const char *text_of(Binder *binder, const Bound *constant) {
  return constant->type == binder->string
             ? value_to_string(binder->arena, &constant->value)
             : arena_format(binder->arena, "%ld", constant->value.integer);
}

/* A body may open with Support.RequireAmong(parameter, "one|another", "what it is"). */
static void check_choice(Binder *binder, const Member *method, BoundList arguments) {
  const Syntax *call = method->body;
  while (call && (call->kind == SYNTAX_BLOCK || call->kind == SYNTAX_GROUP) && call->items.count)
    call = call->items.items[0];
  if (!call || call->kind != SYNTAX_CALL || call->left->kind != SYNTAX_MEMBER ||
      strcmp(call->left->name, "RequireAmong") != 0)
    return;
  const Bound *given = constant_for(method, arguments, call->items.items[0]->name);
  if (given && !net_is_among(text_of(binder, given),
                             value_to_string(binder->arena, &call->items.items[1]->value)))
    bind_unsupported(binder, "The %s %s",
                     value_to_string(binder->arena, &call->items.items[2]->value),
                     text_of(binder, given));
}

static void check_pattern(Binder *binder, const Member *method, BoundList arguments) {
  const Bound *pattern = constant_for(method, arguments, "pattern");
  const char *gap = pattern ? net_pattern_gap(binder->arena, text_of(binder, pattern)) : NULL;
  if (gap)
    bind_unsupported(binder, "The regular expression \"%s\" (%s)", text_of(binder, pattern), gap);
}

static void check_culture(Binder *binder, const Member *method, BoundList arguments) {
  const Bound *name = constant_for(method, arguments, "name"),
              *number = constant_for(method, arguments, "culture");
  if ((name && !locale_named(text_of(binder, name))) ||
      (number && !locale_find((int32_t)number->value.integer)))
    bind_unsupported(binder, "The culture %s", text_of(binder, name ? name : number));
}

void check_constant_arguments(Binder *binder, const Member *method, BoundList arguments) {
  if (!type_is_library(method->owner) || binder->context.source->is_library ||
      arguments.count < method->parameters.count)
    return;
  if (strcmp(method->owner->shown, "Regex") == 0)
    check_pattern(binder, method, arguments);
  else if (strcmp(method->owner->shown, "CultureInfo") == 0)
    check_culture(binder, method, arguments);
  else
    check_choice(binder, method, arguments);
}
