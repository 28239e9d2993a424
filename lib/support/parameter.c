#include "parameter.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

static struct sprof_parameter *parameters; // by name

void sprof_parameter_register(struct sprof_parameter *parameter) {
  struct sprof_parameter **link = &parameters;
  while (*link && strcmp((*link)->name, parameter->name) < 0)
    link = &(*link)->next;
  parameter->next = *link;
  *link = parameter;
}

static struct sprof_error *set(const char *name, const char *text) {
  struct sprof_parameter *parameter = parameters;
  while (parameter && strcmp(parameter->name, name) != 0)
    parameter = parameter->next;
  if (!parameter)
    return sprof_error_create("there is no parameter '%s'; the name 'help' lists them", name);
  char *end;
  double value = strtod(text, &end);
  if (end == text || *end || !(value >= parameter->least && value <= parameter->most))
    return sprof_error_create("the parameter %s must be a number from %.15g to %.15g, not '%s'",
                              name, parameter->least, parameter->most, text);
  *parameter->value = value;
  return NULL;
}

struct sprof_error *sprof_parameters_set(const char *assignments) {
  SPROF_AUTO char *copy = xstrdup(assignments);
  for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
    const char *name = strsep(&value, "=");
    SPROF_TRY(set(name, value ? value : ""));
  }
  return NULL;
}

void sprof_parameters_reset(void) {
  for (struct sprof_parameter *parameter = parameters; parameter; parameter = parameter->next)
    *parameter->value = parameter->usual;
}

void sprof_parameters_print(FILE *out) {
  for (struct sprof_parameter *parameter = parameters; parameter; parameter = parameter->next)
    fprintf(out, "%s=%.15g (%.15g to %.15g)\n    %s\n", parameter->name, *parameter->value,
            parameter->least, parameter->most, parameter->description);
}
