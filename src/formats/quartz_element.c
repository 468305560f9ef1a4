#include "formats/quartz_element.h"

#include "base/library.h"

#include <libxml/parser.h>
#include <string.h>

#if LIBXML_VERSION >= 21400
#define XML_SONAME "libxml2.so.16"
#else
#define XML_SONAME "libxml2.so.2"
#endif

#define XML_MAX_TAGS 1000000
#define XML_MAX_ATTRIBUTES 100
#define XML_MAX_DEPTH 256 /* libxml2's own */

#define XML_FUNCTIONS(X)                                                                           \
    X(xmlInitParser)                                                                               \
    X(xmlNewParserCtxt)                                                                            \
    X(xmlFreeParserCtxt)                                                                           \
    X(xmlCtxtReadMemory) X(xmlFreeDoc) X(xmlDocGetRootElement) X(xmlGetLineNo) X(xmlStopParser)

typedef struct {
    XML_FUNCTIONS(LIBRARY_MEMBER)
} Xml;

static const char *const XML_NAMES[] = {XML_FUNCTIONS(LIBRARY_NAME) NULL};

typedef struct {
    Xml xml;
    JobSetBuilder *builder;
    bool failed;
} Parse;

/* Later errors only follow from the first. */
static void report_first_error(void *context, const xmlError *error)
{
    Parse *parse = ((xmlParserCtxt *)context)->_private;
    if (parse->failed || error->level != XML_ERR_FATAL)
        return;
    parse->failed = true;
    g_autofree char *message = g_utf8_make_valid(error->message ? error->message : "", -1);
    if (g_str_has_prefix(message, "Excessive depth"))
        job_set_builder_problem(parse->builder, PROBLEM_ERROR, error->line, 0,
                                "elements are nested deeper than the limit of %d levels",
                                XML_MAX_DEPTH);
    else
        job_set_builder_problem(parse->builder, PROBLEM_ERROR, error->line, 0, "not valid XML: %s",
                                g_strchomp(g_strdelimit(message, "\n", ' ')));
}

/* Stopping here means that no entity is ever declared, let alone fetched or expanded. */
static void refuse_doctype(void *context, G_GNUC_UNUSED const xmlChar *name,
                           G_GNUC_UNUSED const xmlChar *public_id,
                           G_GNUC_UNUSED const xmlChar *system_id)
{
    xmlParserCtxt *parser = context;
    Parse *parse = parser->_private;
    parse->failed = true;
    job_set_builder_problem(parse->builder, PROBLEM_ERROR, parser->input->line, 0,
                            "a Quartz job file of version 1.8 or 2.0 has no DOCTYPE");
    parse->xml.xmlStopParser(parser);
}

/* libxml2 bounds the depth, and with it this recursion. */
static Element *copy_element(const Parse *parse, const xmlNode *node)
{
    Element *element = g_new0(Element, 1);
    element->builder = parse->builder;
    element->name = g_strdup((const char *)node->name);
    element->line = (int)parse->xml.xmlGetLineNo(node);
    element->children = g_ptr_array_new_with_free_func((GDestroyNotify)element_free);
    GString *text = g_string_new(NULL);
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            g_ptr_array_add(element->children, copy_element(parse, child));
        else if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
            g_string_append(text, (const char *)child->content);
    }
    element->text = g_strstrip(g_string_free(text, false));
    return element;
}

/* Comments and CDATA have none. */
static size_t count_attributes(const char *tag)
{
    size_t count = 0;
    for (const char *at = tag + 1; tag[1] != '!' && *at && *at != '>' && *at != '<'; at++)
        count += *at == '=';
    return count;
}

/* The tree takes a hundred times the size of a short tag, and libxml2 compares each attribute with
 * all those before it. */
static bool check_tags(JobSetBuilder *builder, const char *text)
{
    size_t tags = 0;
    for (const char *tag = strchr(text, '<'); tag; tag = strchr(tag + 1, '<')) {
        if (++tags <= XML_MAX_TAGS && count_attributes(tag) <= XML_MAX_ATTRIBUTES)
            continue;
        job_set_builder_problem(builder, PROBLEM_ERROR, 0, 0,
                                "a Quartz file has at most %d tags, of %d attributes each",
                                XML_MAX_TAGS, XML_MAX_ATTRIBUTES);
        return false;
    }
    return true;
}

/* Such a file is UTF-8 by now, whatever its first line says. */
static bool declares_utf16(const char *text)
{
    return g_regex_match_simple("^<\\?xml[^>]*utf-16", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

Element *element_parse_document(JobSetBuilder *builder, const char *text)
{
    if (!check_tags(builder, text))
        return NULL;
    Parse parse = {.builder = builder};
    g_autoptr(GError) error = NULL;
    if (!library_load(XML_SONAME, XML_NAMES, &parse.xml, &error)) {
        job_set_builder_problem(builder, PROBLEM_ERROR, 0, 0, "%s", error->message);
        return NULL;
    }
    parse.xml.xmlInitParser();
    xmlParserCtxt *parser = parse.xml.xmlNewParserCtxt();
    parser->_private = &parse;
    parser->sax->serror = (xmlStructuredErrorFunc)report_first_error;
    parser->sax->internalSubset = refuse_doctype;
    int options =
        XML_PARSE_NONET | XML_PARSE_BIG_LINES | (declares_utf16(text) ? XML_PARSE_IGNORE_ENC : 0);
    xmlDoc *document =
        parse.xml.xmlCtxtReadMemory(parser, text, (int)strlen(text), NULL, NULL, options);
    if (!document && !parse.failed)
        job_set_builder_problem(builder, PROBLEM_ERROR, 1, 0, "not valid XML");
    Element *root = document && !parse.failed
                        ? copy_element(&parse, parse.xml.xmlDocGetRootElement(document))
                        : NULL;
    parse.xml.xmlFreeDoc(document);
    parse.xml.xmlFreeParserCtxt(parser);
    return root;
}

void element_free(Element *element)
{
    g_ptr_array_unref(element->children);
    g_free(element->name);
    g_free(element->text);
    g_free(element);
}

GPtrArray *element_take_all(Element *parent, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < parent->children->len; i++) {
        Element *child = parent->children->pdata[i];
        if (g_str_equal(child->name, name)) {
            child->taken = true;
            g_ptr_array_add(found, child);
        }
    }
    return found;
}

Element *element_take(Element *parent, const char *name)
{
    for (guint i = 0; i < parent->children->len; i++) {
        Element *child = parent->children->pdata[i];
        if (g_str_equal(child->name, name)) {
            child->taken = true;
            return *child->text || child->children->len ? child : NULL;
        }
    }
    return NULL;
}

const char *element_take_text(Element *parent, const char *name)
{
    const Element *child = element_take(parent, name);
    return child ? child->text : NULL;
}

void element_take_rest(Element *element)
{
    element->taken = true;
    for (guint i = 0; i < element->children->len; i++)
        element_take_rest(element->children->pdata[i]);
}

Element *element_require(Element *parent, const char *name)
{
    Element *child = element_take(parent, name);
    if (!child)
        element_report(parent, PROBLEM_ERROR, "<%s> needs a <%s>", parent->name, name);
    return child;
}

bool element_number(const Element *element, int64_t least, int64_t most, int64_t *number)
{
    return !element || g_ascii_string_to_signed(element->text, 10, least, most, number, NULL) ||
           element_report(element, PROBLEM_ERROR,
                          "<%s> needs a whole number from %" G_GINT64_FORMAT
                          " to %" G_GINT64_FORMAT,
                          element->name, least, most);
}

bool element_report(const Element *element, Severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    job_set_builder_problem(element->builder, severity, element->line, 0, "%s", message);
    return false;
}

void element_report_rest(const Element *element)
{
    for (guint i = 0; i < element->children->len; i++) {
        const Element *child = element->children->pdata[i];
        if (child->taken)
            element_report_rest(child);
        else if (*child->text || child->children->len)
            element_report(child, PROBLEM_WARNING, "<%s> is not carried over", child->name);
    }
}
