// Tuning constants that an experiment can set without a rebuild: `sprof --param NAME=VALUE`, or
// the plugin's argument `param=NAME=VALUE`.
#ifndef SPROF_SUPPORT_PARAMETER_H
#define SPROF_SUPPORT_PARAMETER_H

#include <stdio.h>

#include "error.h"

struct sprof_parameter {
  const char *name, *description;
  double *value;
  double usual, least, most;
  struct sprof_parameter *next;
};

void sprof_parameter_register(struct sprof_parameter *parameter);

// Defines the double `variable`, after `static` if it has one. The code must be sound for any value
// from `least` to `most`. A name is "PART.WHAT-IT-IS".
#define SPROF_PARAMETER(variable, name, usual, least, most, description)                           \
  double variable = (usual);                                                                       \
  __attribute__((constructor)) static void register_##variable(void) {                             \
    static struct sprof_parameter self = {name, description, &(variable), usual, least, most, 0};  \
    sprof_parameter_register(&self);                                                               \
  }

// From "NAME=VALUE,...". Not while another thread reads a parameter.
struct sprof_error *sprof_parameters_set(const char *assignments);

// Gives each its usual value again.
void sprof_parameters_reset(void);

// Those of this program, by name, with their values, bounds and descriptions.
void sprof_parameters_print(FILE *out);

#endif
