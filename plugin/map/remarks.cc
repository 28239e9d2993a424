// Tells -fopt-info what a step did, and keeps that for the block map, from which a report reads it.
#include "map.h"

static sprof_blockmap_remarks remarks;

// Before the ledger is open, one view serves all that a pass says of a function.
static function_view *view_for(function *fn) {
  if (function_view *view = ledger_view_of(fn); view || fn->curr_properties & PROP_rtl)
    return view;
  static function_view *view;
  static const opt_pass *pass;
  static unsigned uid;
  if (pass != current_pass || uid != DECL_UID(fn->decl)) {
    delete std::exchange(view, new function_view(fn));
    pass = current_pass;
    uid = DECL_UID(fn->decl);
  }
  return view;
}

static void add_remark(function *fn, dump_flags_t kind, const dump_user_location_t &place,
                       const char *format, va_list arguments) {
  SPROF_AUTO char *text = sprof_vasprintf(format, arguments);
  if (dump_enabled_p())
    dump_printf_loc(kind, place, "sprof: %s\n", text);
  function_view *view = view_for(fn);
  source_position where;
  if (view && view->locate(place.get_location_t(), &where))
    push(&remarks, sprof_blockmap_remark{view->view.contexts.items[where.context].body, where.line,
                                         kind == MSG_MISSED_OPTIMIZATION,
                                         sprof_pool_string(unit.pool, text, strlen(text))});
}

void remark(dump_flags_t kind, const dump_user_location_t &place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_remark(cfun, kind, place, format, arguments);
  va_end(arguments);
}

void remark_on(tree decl, dump_flags_t kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_remark(DECL_STRUCT_FUNCTION(decl), kind, dump_user_location_t::from_function_decl(decl),
             format, arguments);
  va_end(arguments);
}

void write_remarks(sprof_buffer *text) {
  if (!remarks.count)
    return;
  push_map_section(text, nullptr);
  sprof_blockmap_write_remarks(&remarks, text);
  pop_map_section(text);
  remarks.count = 0;
}
