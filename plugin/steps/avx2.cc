// A build for any x86-64 has only SSE2. A function that spends its time in long loops over arrays
// gets a clone that may use AVX2, and begins with:
//
//   if (the processor has AVX2) return f.avx2(arguments);
//
// Fused multiply-add stays off, so both compute the same.
#include "dispatch.h"
#include "streams.h"

static const char clone_attribute[] = "sprof avx2", wide_attribute[] = "sprof wide vectors";

// Reads a flag, and defines it once for each linked object, with the constructor that sets it.
// Until that has run, or if it never does, the flag says no. libgcc's own test would add a symbol
// that some links lack.
static const char read_flag[] = R"(movzbl __sprof_avx2(%%rip), %0
	.ifndef __sprof_avx2
	.pushsection .bss.__sprof_avx2,"awG",@nobits,__sprof_avx2,comdat
	.weak __sprof_avx2
	.hidden __sprof_avx2
	.type __sprof_avx2, @object
	.size __sprof_avx2, 1
__sprof_avx2:
	.zero 1
	.section .init_array,"awG",@init_array,__sprof_avx2,comdat
	.balign 8
	.quad .Lsprof_find_avx2
	.section .text.startup.__sprof_avx2,"axG",@progbits,__sprof_avx2,comdat
.Lsprof_find_avx2:
	endbr64
	movq %%rbx, %%rsi
	movl $1, %%eax
	cpuid
	notl %%ecx
	testl $0x1c980201, %%ecx # AVX, OSXSAVE, XSAVE, POPCNT, SSE4.2, SSE4.1, SSSE3, SSE3
	jnz .Lsprof_found_avx2
	xorl %%ecx, %%ecx
	xgetbv
	notl %%eax
	testb $6, %%al # the kernel saves whole vectors
	jnz .Lsprof_found_avx2
	movl $7, %%eax
	cpuid
	testb $32, %%bl
	setnz __sprof_avx2(%%rip)
.Lsprof_found_avx2:
	movq %%rsi, %%rbx
	ret
	.popsection
	.endif)";

static bool holds_wide_vector(tree type) {
  if (VECTOR_TYPE_P(type))
    return int_size_in_bytes(type) > 16;
  if (TREE_CODE(type) == ARRAY_TYPE)
    return holds_wide_vector(TREE_TYPE(type));
  if (RECORD_OR_UNION_TYPE_P(type) && int_size_in_bytes(type) == 32)
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (TREE_CODE(field) == FIELD_DECL && holds_wide_vector(TREE_TYPE(field)))
        return true;
  return false;
}

static bool passes_wide_vectors(tree decl) {
  for (tree list = TYPE_ARG_TYPES(TREE_TYPE(decl)); list; list = TREE_CHAIN(list))
    if (holds_wide_vector(TREE_VALUE(list)))
      return true;
  return holds_wide_vector(TREE_TYPE(TREE_TYPE(decl)));
}

static bool uses_wide_vectors(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at))
      for (unsigned i = 0; i < gimple_num_ops(gsi_stmt(at)); i++)
        if (tree operand = gimple_op(gsi_stmt(at), i);
            operand && TREE_TYPE(operand) && holds_wide_vector(TREE_TYPE(operand)))
          return true;
  return false;
}

// AVX changes how a vector of 32 bytes is passed, and any function could end up inside a clone.
// Those with a target of their own are left to their authors.
static bool mark_wide_functions() {
  bool found = false;
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    function *fn = DECL_STRUCT_FUNCTION(node->decl);
    if (!fn || !fn->cfg || has_own_target(node->decl) || !uses_wide_vectors(fn))
      continue;
    add_attribute(node->decl, wide_attribute);
    found = true;
  }
  return found;
}

static bool counts_bits(class loop *loop) {
  SPROF_AUTO basic_block *blocks = get_loop_body(loop);
  for (unsigned i = 0; i < loop->num_nodes; i++)
    for (auto at = gsi_start_bb(blocks[i]); !gsi_end_p(at); gsi_next(&at))
      for (built_in_function code : {BUILT_IN_POPCOUNT, BUILT_IN_POPCOUNTL, BUILT_IN_POPCOUNTLL})
        if (gimple_call_builtin_p(gsi_stmt(at), code) && maybe_hot_bb_p(cfun, blocks[i]))
          return true;
  return false;
}

// The share of the program's time in this function's loops that would gain. Without POPCNT,
// counting bits takes a call.
static double time_in_streams(function *fn) {
  double time = 0;
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
  for (class loop *loop : loops_list(fn, LI_ONLY_INNERMOST)) {
    double rounds = runs_of(loop->header->count), entries = 0;
    for (edge link : loop->header->preds)
      entries += flow_bb_inside_loop_p(loop, link->src) ? 0 : runs_of(link->count());
    if (maybe_hot_bb_p(fn, loop->header) &&
        (counts_bits(loop) || (rounds >= least_stream_trips * entries && !loop->dont_vectorize &&
                               streams_through_arrays(loop))))
      time += rounds * tree_num_loop_insns(loop, &eni_time_weights);
  }
  loop_optimizer_finalize();
  free_dominance_info(CDI_DOMINATORS);
  return time < least_time_per_call * runs_of(ENTRY_BLOCK_PTR_FOR_FN(fn)->count)
             ? 0
             : time / program_time();
}

static tree read_flag_into(gimple_seq *code) {
  tree flag = make_ssa_name(integer_type_node);
  vec<tree, va_gc> *outputs = nullptr;
  vec_safe_push(outputs, build_tree_list(build_tree_list(NULL_TREE, build_string(3, "=r")), flag));
  gasm *read = gimple_build_asm_vec(read_flag, nullptr, outputs, nullptr, nullptr);
  gimple_asm_set_inline(read, true);
  SSA_NAME_DEF_STMT(flag) = read;
  gimple_seq_add_stmt(code, read);
  return flag;
}

static void clone_for_avx2(cgraph_node *node, double share) {
  tree target = tree_cons(get_identifier("target"),
                          build_tree_list(NULL_TREE, build_string(sizeof "avx2", "avx2")),
                          DECL_ATTRIBUTES(node->decl));
  tree clone = clone_function(node, "avx2", target);
  if (!clone)
    return;
  add_attribute(clone, clone_attribute);
  push_cfun(DECL_STRUCT_FUNCTION(node->decl));
  gimple_seq code = nullptr;
  tree flag = read_flag_into(&code);
  dispatch_to(clone, code, flag, older_processors);
  pop_cfun();
  remark_on(node->decl, MSG_OPTIMIZED_LOCATIONS,
            "cloning %s for AVX2: its long loops are about %d%% of the work", node->name(),
            (int)lround(100 * fmin(share, 1)));
}

// Such a program's linker script may have no place for a constructor.
static bool is_freestanding() {
  for (unsigned i = 0; i < save_decoded_options_count; i++)
    if (save_decoded_options[i].opt_index == OPT_ffreestanding)
      return true;
  return false;
}

bool may_clone_for_avx2(function *) {
  return profile_info && may_test_for_avx2() && !is_freestanding() && !flag_sanitize &&
         !flag_live_patching && !flag_tm && !profile_flag;
}

unsigned clone_streaming_functions(function *) {
  if (mark_wide_functions())
    return 0;
  auto_vec<std::pair<cgraph_node *, double>> chosen;
  for_each_clonable_function([&](cgraph_node *node) {
    // The width of vectors would decide the order of sums, and so their rounding.
    if (flag_tree_loop_vectorize && !flag_associative_math && !flag_reciprocal_math &&
        !has_own_target(node->decl))
      if (double share = time_in_streams(cfun); share >= least_stream_share)
        chosen.safe_push({node, share});
  });
  for (auto [function, share] : chosen)
    clone_for_avx2(function, share);
  return 0;
}

bool is_link(function *) {
  return in_lto_p;
}

unsigned narrow_clones_if_unsafe(function *) {
  bool is_unsafe = false;
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    is_unsafe |= lookup_attribute(wide_attribute, DECL_ATTRIBUTES(node->decl)) ||
                 (!has_own_target(node->decl) && passes_wide_vectors(node->decl));
  FOR_EACH_DEFINED_FUNCTION (node)
    if (is_unsafe && lookup_attribute(clone_attribute, DECL_ATTRIBUTES(node->decl)))
      DECL_FUNCTION_SPECIFIC_TARGET(node->decl) = target_option_default_node;
  return 0;
}

bool is_avx2_clone(function *fn) {
  return lookup_attribute(clone_attribute, DECL_ATTRIBUTES(fn->decl));
}

// GCC leaves out vzeroupper before a callee that it knows to spare some vector registers, and then
// takes their upper halves for clean. All SSE code after that can be several times slower.
unsigned clear_vectors_before_calls(function *fn) {
  tree options = copy_node(options_of(fn->decl));
  TREE_OPTIMIZATION(options)->x_flag_ipa_ra = false;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(fn->decl) = options;
  set_cfun(fn, true);
  return 0;
}
