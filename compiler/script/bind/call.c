/* Calls of methods, properties and delegates, and indexing. */
#include "compiler/script/bind/binder.h"

ArgumentList bind_arguments(Binder *binder, SyntaxList syntaxes) {
  ArgumentList arguments = {0};
  FOR_EACH(syntax, syntaxes) {
    Bound *value = syntax->kind == SYNTAX_OMITTED ? NULL : bind_operand(binder, syntax);
    LIST_ADD(binder->arena, arguments,
             (Argument){value, syntax->label, syntax->flags & (IS_BY_REF | IS_PARENTHESISED)});
  }
  return arguments;
}

ArgumentList as_arguments(Binder *binder, BoundList values) {
  ArgumentList arguments = {0};
  FOR_EACH(value, values) {
    bool is_address = value->kind == BOUND_ADDRESS;
    LIST_ADD(binder->arena, arguments,
             (Argument){is_address ? value->left : value, NULL, is_address ? IS_BY_REF : 0});
  }
  return arguments;
}

/* Binds what a member's declaration holds, such as a default value, as seen from there. */
static Bound *bind_in_declaration(Binder *binder, Member *member, const Syntax *syntax,
                                  Type *type) {
  Context outer = binder->context;
  Scope *scope = binder->scope;
  binder->context = member_context(member);
  binder->scope = NULL;
  Bound *value = type ? bind_as(binder, syntax, type)
                 : syntax->kind == SYNTAX_TYPE_OF
                     ? bound_class(binder, resolve_type(binder, syntax->type))
                     : bind_value(binder, syntax);
  binder->context = outer;
  binder->scope = scope;
  return value;
}

Bound *bound_call(Binder *binder, Member *method, BoundList arguments, bool is_direct) {
  resolve_member(binder, method);
  check_constant_arguments(binder, method, arguments);
  Bound *walk = method->body && method->body->kind == SYNTAX_EXTERN
                    ? bind_reflection(binder, method, arguments)
                    : NULL;
  if (walk)
    return walk;
  bool is_constructor = strcmp(method->name, CONSTRUCTOR_NAME) == 0;
  bool dispatches = method->flags & IS_VIRTUAL && !is_direct && !type_is_value(method->owner);
  Bound *call = bound_extern(binder, NULL, method->type, arguments);
  if (!(method->flags & IS_STATIC) && !is_constructor && !(method->owner->flags & IS_STRUCT)) {
    Bound *receiver = call->items.items[0];
    if (!binder->self || receiver->local != binder->self)
      call->items.items[0] = bound_node(binder, BOUND_NOT_NULL, receiver->type, receiver);
  }
  call->member = method;
  if (method->owner->flags & IS_DELEGATE) {
    call->name = "invoke";
  } else if (dispatches && method->arguments.count) {
    return bind_unsupported(binder, "A generic method that can be overridden");
  } else if (dispatches || !method->body || method->body->kind != SYNTAX_EXTERN) {
    call->kind = dispatches ? BOUND_DISPATCH : BOUND_CALL;
  } else {
    call->name = method->body->name;
    FOR_EACH(extra, method->body->items)
      LIST_ADD(binder->arena, call->items, bind_in_declaration(binder, method, extra, NULL));
  }
  return call;
}

static bool is_place(const Bound *bound) {
  return bound->kind == BOUND_LOCAL || bound->kind == BOUND_FIELD || bound->kind == BOUND_ELEMENT;
}

/* VB passes anything by reference: through a temporary, which is copied back if it can be. */
static Bound *pass_by_reference(Binder *binder, Bound *before, Bound *after,
                                const Argument *argument, Type *type) {
  Bound *value = argument->value;
  if (value->kind == BOUND_DEFERRED)
    value = bind_deferred(binder, value, type);
  bool is_variable = !(argument->flags & IS_PARENTHESISED) &&
                     (is_place(value) || (value->kind == BOUND_PROPERTY && value->member->setter));
  if (!is_variable || !is_place(value) || value->type != type) {
    Bound *source = is_variable ? pin_place(binder, before, value) : value;
    value = bound_local(binder, new_local(binder, NULL, type));
    sequence_add(binder, before, bound_store(binder, value, convert(binder, source, type)));
    if (is_variable)
      sequence_add(binder, after, assign(binder, source, value));
  }
  if (value->kind == BOUND_LOCAL)
    value->local->changes_in_expression = true;
  return bound_node(binder, BOUND_ADDRESS, type, value);
}

static Bound *pass_parameter(Binder *binder, const Candidate *candidate, size_t position,
                             ArgumentList arguments, Bound *before, Bound *after) {
  const Parameter *parameter = &candidate->member->parameters.items[position];
  BoundList rest = {0};
  Argument given = {0};
  for (size_t i = 0; i < arguments.count; i++) {
    if ((size_t)candidate->positions[i] != position || !arguments.items[i].value)
      continue;
    given = arguments.items[i];
    LIST_ADD(binder->arena, rest, given.value);
  }
  if (candidate->is_expanded && parameter->flags & IS_PARAMS)
    return bound_array(binder, parameter->type, rest);
  if (!given.value)
    given.value =
        bind_in_declaration(binder, candidate->member, parameter->fallback, parameter->type);
  return parameter->flags & IS_BY_REF
             ? pass_by_reference(binder, before, after, &given, parameter->type)
             : convert(binder, given.value, parameter->type);
}

Bound *call_candidate(Binder *binder, const Candidate *candidate, Bound *receiver,
                      ArgumentList arguments, bool is_direct) {
  Member *member = candidate->member;
  Bound *before = bound_sequence(binder), *after = bound_sequence(binder);
  BoundList values = {0};
  bool is_made_by_runtime = member_gives_object(member);
  if (is_made_by_runtime && receiver)
    return bind_unsupported(binder, "A class that derives from %s", member->owner->shown);
  if (!(member->flags & IS_STATIC) && !is_made_by_runtime) {
    if (!receiver)
      return bind_error(binder, "%s needs an instance", member->name);
    LIST_ADD(binder->arena, values,
             receiver->type == member->owner ? receiver
                                             : cast(binder, receiver, member->owner, WIDENING));
  }
  for (size_t i = 0; i < member->parameters.count; i++)
    LIST_ADD(binder->arena, values, pass_parameter(binder, candidate, i, arguments, before, after));
  if (member->kind == MEMBER_PROPERTY) {
    Bound *property = bound_node(binder, BOUND_PROPERTY, member->type, NULL);
    property->member = member;
    property->items = values;
    property->is_direct = is_direct;
    return property;
  }
  Bound *call = bound_call(binder, member, values, is_direct);
  if (!after->items.count)
    return sequence_give(before, call);
  bool has_result = call->type != binder->nothing;
  if (has_result)
    call = keep(binder, before, call);
  else
    sequence_add(binder, before, call);
  sequence_add(binder, before, after);
  return has_result ? sequence_give(before, call) : before;
}

static Bound *call_extension(Binder *binder, Bound *group, ArgumentList arguments) {
  const TypeList *owners =
      group->left ? map_get(&binder->extensions, lower_case(binder, group->name)) : NULL;
  if (!owners)
    return NULL;
  MemberList methods = {0};
  FOR_EACH(owner, *owners) {
    MemberList members = find_members(binder, owner, group->name);
    FOR_EACH(member, members)
      if (member->flags & IS_EXTENSION)
        LIST_ADD(binder->arena, methods, member);
  }
  ArgumentList all = {0};
  LIST_ADD(binder->arena, all, (Argument){.value = group->left, .flags = IS_EXTENSION});
  FOR_EACH(argument, arguments)
    LIST_ADD(binder->arena, all, argument);
  Candidate best = choose_overload(binder, methods, group->generics, all);
  return best.member ? call_candidate(binder, &best, NULL, all, false) : NULL;
}

static Bound *fail_overload(Binder *binder, Bound *group, ArgumentList arguments) {
  Buffer types = {0};
  bool has_error = false;
  FOR_EACH(argument, arguments) {
    const Type *type = argument.value ? argument.value->type : NULL;
    has_error |= type == binder->error;
    buffer_format(&types, "%s%s", types.size ? ", " : "", type ? type->shown : "...");
  }
  const char *listed = buffer_finish(&types, binder->arena);
  Type *owner = group->members.count ? group->members.items[0]->owner : group->left->type;
  const char *name = *group->name != '.'                      ? group->name
                     : strcmp(group->name, INDEXER_NAME) == 0 ? "Item"
                                                              : "New";
  if (has_error)
    return bound_error(binder);
  if (!type_is_library(owner))
    return bind_error(binder, "%s.%s cannot take (%s)", owner->shown, name, listed);
  return bind_unsupported(binder, "The .NET member %s.%s(%s)", owner->shown, name, listed);
}

static Bound *call_group(Binder *binder, Bound *group, ArgumentList arguments) {
  Candidate best = choose_overload(binder, group->members, group->generics, arguments);
  Bound *extension = !best.member || best.narrows ? call_extension(binder, group, arguments) : NULL;
  if (extension)
    return extension;
  if (best.member)
    return call_candidate(binder, &best, group->left, arguments, group->is_direct);
  /* What takes no arguments may give something that does. */
  best = choose_overload(binder, group->members, group->generics, (ArgumentList){0});
  if (best.member &&
      (best.member->kind == MEMBER_PROPERTY ||
       (in_basic(binder) && group->members.count == 1 && best.member->type != binder->nothing)))
    return bind_apply(binder,
                      as_value(binder, call_candidate(binder, &best, group->left, (ArgumentList){0},
                                                      group->is_direct)),
                      arguments);
  return fail_overload(binder, group, arguments);
}

static Bound *index_array(Binder *binder, Bound *array, ArgumentList arguments) {
  Type *type = array->type;
  if (arguments.count != (size_t)type->rank)
    return bind_error(binder, "%s takes %d indexes", type->shown, type->rank);
  Bound *before = bound_sequence(binder);
  BoundList indexes = {0};
  LIST_ADD(binder->arena, indexes, array = type->rank > 1 ? keep(binder, before, array) : array);
  FOR_EACH(argument, arguments) {
    Bound *index = argument.value ? as_value(binder, argument.value)
                                  : bind_error(binder, "an index is missing");
    LIST_ADD(binder->arena, indexes,
             type_is_integer(index->type) ? index : convert(binder, index, binder->int32));
  }
  Bound *index = indexes.items[1];
  if (type->rank > 1) {
    index = bound_extern(binder, "array_flat_index", binder->int32, indexes);
    array = sequence_give(before, array);
  }
  if (type->element == code_type(binder, DTSX_NET_BYTE)) {
    Bound *property = bound_node(binder, BOUND_PROPERTY, type->element, NULL);
    property->member = find_member(binder, type, INDEXER_NAME);
    LIST_ADD(binder->arena, property->items, array);
    LIST_ADD(binder->arena, property->items, index);
    return property;
  }
  Bound *element = bound_node(binder, BOUND_ELEMENT, type->element, array);
  element->right = index;
  return element;
}

Bound *bind_index(Binder *binder, Bound *target, ArgumentList arguments) {
  if (target->kind == BOUND_GROUP && target->members.count &&
      target->members.items[0]->syntax->items.count)
    return call_group(binder, target, arguments);
  Bound *value = as_value(binder, target);
  if (is_error(value))
    return value;
  if (value->type->element)
    return index_array(binder, value, arguments);
  bool is_sequence = in_basic(binder) && !find_members(binder, value->type, INDEXER_NAME).count &&
                     value->type != binder->object && find_member(binder, value->type, "Next");
  return bind_apply(
      binder,
      bind_member(binder, value, is_sequence ? "ElementAtOrDefault" : INDEXER_NAME, (TypeList){0}),
      arguments);
}

Bound *bind_apply(Binder *binder, Bound *target, ArgumentList arguments) {
  if (target->kind == BOUND_GROUP)
    return call_group(binder, target, arguments);
  if (target->kind == BOUND_LATE && !target->is_direct) {
    Bound *late = bound_node(binder, BOUND_LATE, NULL, target->left);
    late->name = target->name;
    late->is_direct = true; /* it has its arguments */
    FOR_EACH(argument, arguments)
      LIST_ADD(binder->arena, late->items,
               argument.value && !argument.label
                   ? argument.value
                   : bind_unsupported(binder, "A named or omitted argument of a late-bound call"));
    return late;
  }
  Bound *value = as_value(binder, target);
  if (value->type->flags & IS_DELEGATE)
    return call_group(binder, bind_member(binder, value, "Invoke", (TypeList){0}), arguments);
  if (in_basic(binder) && !arguments.count)
    return target;
  return bind_index(binder, value, arguments);
}

Bound *call_named(Binder *binder, Bound *left, const char *name, BoundList arguments) {
  return as_value(binder, bind_apply(binder, bind_member(binder, left, name, (TypeList){0}),
                                     as_arguments(binder, arguments)));
}

Bound *call_support(Binder *binder, const char *name, Type *generic, BoundList arguments) {
  if (generic == binder->error)
    return bound_error(binder);
  Bound *group = bind_member(binder, bound_type(binder, library_type(binder, "Support", NULL)),
                             name, (TypeList){&generic, generic != NULL});
  return as_value(binder, bind_apply(binder, group, as_arguments(binder, arguments)));
}
