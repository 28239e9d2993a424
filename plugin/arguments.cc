#include "arguments.h"

plugin_settings settings;

const char arguments_help[] =
    "profile=FILE, remap=FILE, guess, disable=STEP[,STEP...], small-code, "
    "param=NAME=VALUE[,...], no-hint-warnings, dump";

bool succeeded(sprof_error *failure) {
  if (failure)
    error_at(UNKNOWN_LOCATION, "sprof: %s", failure->message);
  sprof_error_destroy(failure);
  return !failure;
}

bool read_argument(const plugin_argument &argument) {
  if (!strcmp(argument.key, "param") && argument.value && !strcmp(argument.value, "help")) {
    sprof_parameters_print(stdout);
    exit(SUCCESS_EXIT_CODE);
  }
  static const struct {
    const char *key;
    const char **text;
    bool *flag;
  } known[] = {
      {"profile", &settings.profile, nullptr},
      {"remap", &settings.remap, nullptr},
      {"checksum", &settings.checksum, nullptr},
      {"disable", &settings.disabled, nullptr},
      {"param", &settings.parameters, nullptr},
      {"guess", nullptr, &settings.guess},
      {"small-code", nullptr, &settings.small_code},
      {"no-hint-warnings", nullptr, &settings.quiet_hints},
      {"dump", nullptr, &settings.dump},
      {"list-warnings", nullptr, &settings.list_warnings},
      {"list-examples", nullptr, &settings.list_examples},
  };
  for (const auto &option : known) {
    if (strcmp(option.key, argument.key) != 0)
      continue;
    if (option.text && argument.value && *argument.value) {
      bool is_list = option.text == &settings.disabled || option.text == &settings.parameters;
      *option.text = is_list && *option.text ? concat(*option.text, ",", argument.value, nullptr)
                                             : argument.value;
      return true;
    }
    if (option.flag && !argument.value)
      return (*option.flag = true);
    error(option.text ? "%<-fplugin-arg-%s-%s%> needs a value"
                      : "%<-fplugin-arg-%s-%s%> takes no value",
          settings.name, argument.key);
    return false;
  }
  error("unknown argument %<-fplugin-arg-%s-%s%>; there are %s", settings.name, argument.key,
        arguments_help);
  return false;
}

bool set_parameters() {
  sprof_parameters_reset();
  return !settings.parameters || succeeded(sprof_parameters_set(settings.parameters));
}

bool profile_options_agree() {
  if (settings.remap && !settings.profile) {
    error("sprof: renaming rules need a profile; add %<-fplugin-arg-%s-profile=%>", settings.name);
    return false;
  }
  bool instruments = profile_arc_flag || flag_test_coverage;
  if (!settings.profile || !(instruments || flag_profile_use || flag_branch_probabilities))
    return true;
  error("sprof: the profile %qs cannot be used together with %s; leave out one of them",
        settings.profile,
        instruments ? "-fprofile-generate or --coverage"
                    : "-fprofile-use or -fbranch-probabilities");
  return false;
}
