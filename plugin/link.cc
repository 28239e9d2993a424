// Under -flto the optimization steps run in the link, whose command may lack the plugin's
// arguments: libtool drops them, and a makefile may give them to one file only. So each function
// carries those that it was compiled with, as it carries GCC's own options.
#include "arguments.h"

// With a space, so that no source can spell it. Its value lists keys, each with its value or null.
static const char attribute_name[] = "sprof arguments";

static const plugin_name_args *own_arguments;

// An object must not tell where files lay. The link gets the profile from sprof.specs, and has no
// use for renaming rules.
static bool names_file(const plugin_argument &argument) {
  return !strcmp(argument.key, "profile") || !strcmp(argument.key, "remap");
}

static tree string_or_null(const char *text) {
  return text ? build_string((unsigned)strlen(text) + 1, text) : NULL_TREE;
}

static void attach_arguments(void *, void *) {
  tree list = NULL_TREE;
  for (int i = own_arguments->argc; i--;) {
    const plugin_argument &argument = own_arguments->argv[i];
    if (!names_file(argument))
      list = tree_cons(string_or_null(argument.key), string_or_null(argument.value), list);
  }
  if (!list || !flag_generate_lto)
    return;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node)
    DECL_ATTRIBUTES(node->decl) =
        tree_cons(get_identifier(attribute_name), list, DECL_ATTRIBUTES(node->decl));
}

void carry_arguments(const plugin_name_args *plugin) {
  own_arguments = plugin;
  if (settings.profile)
    register_callback(settings.name, PLUGIN_ALL_IPA_PASSES_START, attach_arguments, nullptr);
}

static tree arguments_of(tree decl) {
  tree attribute = lookup_attribute(attribute_name, DECL_ATTRIBUTES(decl));
  return attribute ? TREE_VALUE(attribute) : NULL_TREE;
}

static char *text_of(tree string) {
  return string ? const_cast<char *>(TREE_STRING_POINTER(string)) : nullptr;
}

// Each only once, since thousands of units may repeat an argument that adds to a list.
static void read_arguments(tree decl, hash_set<tree> *seen) {
  for (tree item = arguments_of(decl); item; item = TREE_CHAIN(item)) {
    plugin_argument argument = {text_of(TREE_PURPOSE(item)), text_of(TREE_VALUE(item))};
    SPROF_AUTO char *spelled = concat(argument.key, "=", argument.value, nullptr);
    if (!seen->add(get_identifier(spelled)))
      read_argument(argument);
  }
}

void adopt_arguments(function *fn) {
  if (!in_lto_p)
    return;
  static const plugin_settings given = settings;
  settings = given;
  hash_set<tree> seen;
  if (fn) {
    read_arguments(fn->decl, &seen);
  } else {
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
      read_arguments(node->decl, &seen);
  }
  set_parameters();
}
