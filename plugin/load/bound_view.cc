#include "load.h"

bound_view::bound_view(function *fn, bool with_calls) : function_view(fn) {
  if (with_calls)
    add_calls(fn);
  if (!unit.annotator)
    unit.annotator = sprof_annotator_create(unit.store, nullptr);
  sprof_view_resolve(&view, unit.catalog);
  bindings = sprof_annotator_bind(unit.annotator, &view);
}

bound_view::~bound_view() {
  free(bindings);
}
