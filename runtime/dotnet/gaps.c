/* Refusals of what only shows itself to be unsupported when a script runs. */
#include "runtime/dotnet/gaps.h"

#include <strings.h>

#include "runtime/dotnet/bytes.h"
#include "runtime/dotnet/native.h"

bool net_is_among(const char *text, const char *choices) {
  for (size_t size; *choices; choices += size + (choices[size] == '|')) {
    size = strcspn(choices, "|");
    if (strlen(text) == size && strncasecmp(text, choices, size) == 0)
      return true;
  }
  return false;
}

static DtsxStatus refuse(DtsxEnv *env, const char *feature) {
  env_fail(env, DTSX_FAILED, DIAG_UNSUPPORTED, "%s is not supported", feature);
  env_hint(env, "change the script so that it does without it");
  return DTSX_FAILED;
}

NATIVE(refuse_feature) {
  return refuse(script->env, net_text(script, in[0]));
}

NATIVE(require_among) {
  const char *given = net_text(script, in[0]);
  if (net_is_among(given, net_text(script, in[1])))
    return DTSX_OK;
  return refuse(script->env,
                arena_format(&script->env->arena, "the %s %s", net_text(script, in[2]), given));
}
