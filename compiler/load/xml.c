/* Builds the tree from libxml2's SAX events, so that no second tree is ever made. */
#include "compiler/load/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>
#include <pthread.h>

#include "compiler/load/decrypt.h"

/* How SAX2 lays out each attribute. */
enum { ATTRIBUTE_NAME, ATTRIBUTE_VALUE = 3, ATTRIBUTE_END, ATTRIBUTE_FIELDS };

typedef struct Builder {
  Arena *arena;
  Diagnostics *diags;
  const char *file, *password;
  xmlParserCtxt *parser;
  Settings *open[XML_DEEPEST_NESTING];
  size_t depth;
  size_t skipped_depth; /* elements open inside one that is left out, itself included */
  Buffer text;
  bool in_leaf; /* no element has started inside the innermost open one */
  int32_t text_line;
  Settings *root;
  bool is_decrypted; /* the text being parsed is that of an encrypted element */
  bool failed;
} Builder;

Settings *xml_child(const Settings *element, const char *name) {
  if (element)
    FOR_EACH(child, element->children)
      if (xml_is(child, name))
        return child;
  return NULL;
}

SettingsList xml_members(Arena *arena, const Settings *element, const char *name) {
  SettingsList members = {0};
  size_t size = strlen(name);
  FOR_EACH(child, element->children) {
    if (strncmp(child->name, name, size) != 0)
      continue;
    if (!child->name[size])
      LIST_ADD(arena, members, child);
    else if (strcmp(child->name + size, "s") == 0)
      FOR_EACH(member, child->children)
        if (xml_is(member, name))
          LIST_ADD(arena, members, member);
  }
  return members;
}

bool xml_is_encrypted(const Settings *element) {
  return settings_flag(element, "Encrypted", false) || settings_text(element, "Salt", NULL) ||
         xml_child(element, "EncryptedData");
}

static bool is_blank(const char *text) {
  return !text[strspn(text, " \t\r\n")];
}

static bool is_left_out(const char *name, const Settings *parent) {
  static const char *const names[] = {"DesignTimeProperties", "PackageVariable", "BinaryItem"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strcmp(name, names[i]) == 0)
      return true;
  return parent && strcmp(name, "arrayElements") == 0 &&
         strcmp(settings_text(parent, "name", ""), "BinaryCode") == 0;
}

/* The designer's help texts are a third of a data flow. */
static bool is_designer_text(const char *attribute) {
  return strcmp(attribute, "description") == 0 || strcmp(attribute, "contactInfo") == 0 ||
         strcmp(attribute, "TaskContact") == 0 || strcmp(attribute, "UITypeEditor") == 0;
}

/* The parser stands at the end of a start tag, which may span lines. */
static int32_t line_of_start_tag(const Builder *builder) {
  const xmlParserInput *input = builder->parser->input;
  int32_t line = input->line;
  for (const xmlChar *at = input->cur; at > input->base && *--at != '<';)
    line -= *at == '\n';
  return line;
}

static DtsxSite stop(Builder *builder) {
  DtsxSite site = {builder->file, xmlSAX2GetLineNumber(builder->parser), NULL};
  builder->failed = true;
  xmlStopParser(builder->parser);
  return site;
}

/* Properties are searched one by one. */
static void limit_properties(Builder *builder, const Settings *element) {
  if (element->values.count <= XML_MOST_PROPERTIES)
    return;
  DtsxSite site = stop(builder);
  diag_error(builder->diags, DIAG_LIMIT, &site, "<%s> has more than %d properties", element->name,
             XML_MOST_PROPERTIES);
  diag_hint(builder->diags, "use the file as SSIS saved it");
}

static void add_attributes(Arena *arena, Settings *element, int count, const xmlChar **attributes) {
  for (; count > 0; count--, attributes += ATTRIBUTE_FIELDS) {
    const char *name = (const char *)attributes[ATTRIBUTE_NAME];
    if (is_designer_text(name))
      continue;
    const char *value = arena_copy(arena, (const char *)attributes[ATTRIBUTE_VALUE],
                                   attributes[ATTRIBUTE_END] - attributes[ATTRIBUTE_VALUE]);
    LIST_ADD(arena, element->values, (Setting){arena_string(arena, name), value, element->line});
  }
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes) {
  (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
  Builder *builder = context;
  builder->in_leaf = false;
  if (builder->depth + builder->skipped_depth == XML_DEEPEST_NESTING) {
    DtsxSite site = stop(builder);
    diag_error(builder->diags, DIAG_LIMIT, &site, "elements are nested more than %d deep",
               XML_DEEPEST_NESTING);
    diag_hint(builder->diags, "move the innermost containers to a child package");
    return;
  }
  Settings *parent = builder->depth ? builder->open[builder->depth - 1] : NULL;
  if (builder->skipped_depth || (parent && is_left_out((const char *)name, parent))) {
    builder->skipped_depth++;
    return;
  }
  Settings *element = ARENA_NEW(builder->arena, Settings);
  element->name = arena_string(builder->arena, (const char *)name);
  element->text = "";
  element->line = line_of_start_tag(builder);
  add_attributes(builder->arena, element, attribute_count, attributes);
  builder->open[builder->depth++] = element;
  builder->text.size = 0;
  builder->text_line = builder->parser->input->line;
  builder->in_leaf = true;
  limit_properties(builder, element);
}

static void on_text(void *context, const xmlChar *bytes, int size) {
  Builder *builder = context;
  if (builder->in_leaf)
    buffer_add(&builder->text, bytes, (size_t)size);
}

/* The name under which the element is a value of its parent's, or NULL. */
static const char *property_name(const Settings *element) {
  if (xml_is(element, "Property"))
    return settings_text(element, "Name", NULL);
  return xml_is(element, "property") ? settings_text(element, "name", NULL) : NULL;
}

static void attach(Arena *arena, Settings *parent, Settings *element) {
  const char *name = property_name(element);
  bool stays_group = !name || element->children.count;
  if (!name && !is_blank(element->text) &&
      (!element->values.count || settings_flag(element, "Sensitive", false)))
    name = element->name;

  const Settings *array = xml_child(element, "arrayElements");
  if (name && array) {
    element->name = name;
    element->children = array->children;
  }
  bool encrypted = name && xml_is_encrypted(element);
  /* A parameter's value decrypts to a property inside one of the same name. */
  if (name && !encrypted)
    LIST_ADD(arena, parent->values,
             (Setting){name, settings_text(element, name, element->text), element->line});
  if (stays_group || encrypted)
    LIST_ADD(arena, parent->children, element);
}

static void *resize(void *memory, size_t size) {
  return memory_resize(memory, 1, size);
}

/* libxml2 would report a lack of memory as a fault of the file, or drop part of it. */
static void share_allocator(void) {
  xmlMemSetup(free, memory_alloc, resize, memory_string);
}

static Settings *parse(Builder builder, const Buffer *bytes);

/* The element that an encrypted one stands for; NULL after an error. */
static Settings *decrypted(Builder *builder, const Settings *element) {
  DtsxEnv env = {0};
  Buffer xml = {0};
  Settings *plain = NULL;
  if (decrypt_element(&env, element, builder->password, &xml) == DTSX_OK) {
    Diagnostics unwanted = {.arena = &env.arena};
    plain =
        parse((Builder){.arena = builder->arena, .diags = &unwanted, .is_decrypted = true}, &xml);
    if (!plain)
      fail_wrong_password(&env);
  }
  if (plain) {
    plain->line = element->line;
  } else {
    stop(builder);
    diag_fault(builder->diags, &(DtsxSite){builder->file, element->line, NULL}, &env);
  }
  buffer_free(&xml);
  env_free(&env);
  return plain;
}

/* Project files do not mark what is encrypted with a Windows account's key. A .conmgr holds no
 * other kind of secret; elsewhere the header of such a blob tells. */
static bool is_unmarked_ciphertext(const Builder *builder, const Settings *element) {
  static const char header[] = "AQAAANCM";
  return settings_flag(element, "Sensitive", false) && !is_blank(element->text) &&
         (strncmp(element->text, header, strlen(header)) == 0 ||
          (builder->depth && !builder->is_decrypted &&
           xml_is(builder->open[0], "ConnectionManager")));
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri) {
  (void)name, (void)prefix, (void)uri;
  Builder *builder = context;
  if (builder->skipped_depth) {
    builder->skipped_depth--;
    return;
  }
  Settings *element = builder->open[--builder->depth];
  if (builder->in_leaf && builder->text.size) {
    element->text = arena_copy(builder->arena, builder->text.bytes, builder->text.size);
    element->line = builder->text_line;
  }
  if (builder->password && settings_text(element, "Salt", NULL))
    element = decrypted(builder, element);
  else if (builder->in_leaf && is_unmarked_ciphertext(builder, element))
    settings_set(builder->arena, element, "Encrypted", "1");
  builder->in_leaf = false;
  if (!element)
    return;
  if (!builder->depth) {
    builder->root = element;
    return;
  }
  attach(builder->arena, builder->open[builder->depth - 1], element);
  limit_properties(builder, builder->open[builder->depth - 1]);
}

/* Entities can be declared nowhere else, so none is ever fetched or expanded. */
static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id) {
  (void)name, (void)public_id, (void)system_id;
  Builder *builder = context;
  DtsxSite site = stop(builder);
  diag_error(builder->diags, DIAG_BAD_XML, &site,
             "the file has a DOCTYPE, which SSIS never writes");
  diag_hint(builder->diags, "remove it, and write out the entities that it declares");
}

/* libxml2 2.12 made the error const, so the pointer is taken untyped. */
static void on_error(void *context, const void *untyped) {
  Builder *builder = context;
  const xmlError *error = untyped;
  if (error->level != XML_ERR_FATAL || builder->failed)
    return;
  builder->failed = true;
  DtsxSite site = {builder->file, xmlSAX2GetLineNumber(builder->parser), NULL};
  const char *message = error->message ? error->message : "";
  diag_error(builder->diags, DIAG_BAD_XML, &site, "the file is not well-formed XML: %.*s",
             (int)strcspn(message, "\n"), message);
  diag_hint(builder->diags, "look here for a merge conflict, a bad edit, a file cut short, or one "
                            "saved as neither UTF-8 nor UTF-16");
}

static Settings *parse(Builder builder, const Buffer *bytes) {
  if (!bytes->size) {
    diag_error(builder.diags, DIAG_BAD_XML, &(DtsxSite){.file = builder.file}, "the file is empty");
    diag_hint(builder.diags, "copy it again from where it was saved");
    return NULL;
  }
  static pthread_once_t shared = PTHREAD_ONCE_INIT;
  pthread_once(&shared, share_allocator);
  xmlParserCtxt *parser = builder.parser =
      xmlCreateMemoryParserCtxt(bytes->bytes, (int)bytes->size);
  if (!parser)
    memory_exhausted();
  /* HUGE, since a script's binary or a layout may pass libxml2's 10 MB; our own limits remain. */
  xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
  *parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                 .startElementNs = on_start,
                                 .endElementNs = on_end,
                                 .characters = on_text,
                                 .ignorableWhitespace = on_text,
                                 .cdataBlock = on_text,
                                 .internalSubset = on_doctype,
                                 .serror = (xmlStructuredErrorFunc)on_error};
  parser->userData = &builder;
  /* Errors of encoding do not go through the parser's own handler. */
  xmlSetStructuredErrorFunc(&builder, parser->sax->serror);
  xmlParseDocument(parser);
  xmlSetStructuredErrorFunc(NULL, NULL);
  if (!builder.failed && (!parser->wellFormed || !builder.root))
    on_error(&builder, &(xmlError){.level = XML_ERR_FATAL, .message = "it cannot be decoded"});
  xmlFreeDoc(parser->myDoc); /* libxml2 makes one for the entities of a DOCTYPE */
  xmlFreeParserCtxt(parser);
  buffer_free(&builder.text);
  return builder.failed ? NULL : builder.root;
}

Settings *xml_parse(Arena *arena, Diagnostics *diags, const char *file, const Buffer *bytes,
                    const char *password) {
  return parse((Builder){.arena = arena, .diags = diags, .file = file, .password = password},
               bytes);
}
