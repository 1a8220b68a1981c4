/* System.Guid: 16 bytes in the order of its text, as DT_GUID has them, or none for Guid.Empty. */
#include <sys/random.h>

#include "runtime/dotnet/string.h"
#include "runtime/value/compare.h"

static const unsigned char *bytes_of(const DtsxValue *guid) {
  static const unsigned char empty[GUID_SIZE];
  return guid->size ? (const unsigned char *)guid->bytes : empty;
}

NATIVE(guid_new) {
  unsigned char bytes[GUID_SIZE];
  if (getentropy(bytes, sizeof bytes) != 0)
    return env_fail_errno(script->env, "get", "random bytes");
  bytes[6] = (bytes[6] & 0x0F) | 0x40;
  bytes[8] = (bytes[8] & 0x3F) | 0x80;
  return give(out, net_string(script, (const char *)bytes, sizeof bytes));
}

NATIVE(guid_from_bytes) {
  return give(out, net_string(script, ((NetArray *)in[0].object)->bytes, GUID_SIZE));
}

NATIVE(guid_bytes) {
  return give(out, net_object(net_byte_array(script, bytes_of(&in[0]), GUID_SIZE), NULL));
}

NATIVE(guid_format) {
  int letter = in[1].size > 0 ? *in[1].bytes | 0x20 : 'd';
  if (in[1].size > 1 || !strchr("ndbp", letter))
    return net_throw(script, NET_FormatException, "The format of a Guid must be N, D, B or P.");
  Buffer text = {0};
  buffer_add_string(&text, letter == 'b' ? "{" : letter == 'p' ? "(" : "");
  for (int i = 0; i < GUID_SIZE; i++)
    buffer_format(&text, letter != 'n' && i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                  bytes_of(&in[0])[i]);
  buffer_add_string(&text, letter == 'b' ? "}" : letter == 'p' ? ")" : "");
  return give(out, net_string_from(script, &text));
}

NATIVE(guid_text) {
  return dtsx_net_guid_format(script, (DtsxValue[]){in[0], value_null()}, out);
}

NATIVE(guid_compare) {
  DtsxValue other = net_unbox(&in[1]);
  int order = net_is_instance(&in[1], "System.Guid")
                  ? memcmp(bytes_of(&in[0]), bytes_of(&other), GUID_SIZE)
                  : 1;
  return give(out, value_integer((order > 0) - (order < 0)));
}

NATIVE(guid_equals) {
  TRY(dtsx_net_guid_compare(script, in, out));
  return give(out, value_integer(!out->integer));
}

NATIVE(guid_hash) {
  DtsxValue bytes = value_text((const char *)bytes_of(&in[0]), GUID_SIZE);
  return give(out, value_integer((int32_t)value_hash(DT_GUID, &bytes, 0)));
}
