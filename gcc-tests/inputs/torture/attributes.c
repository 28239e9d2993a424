/* Functions that must not be inlined, cloned, moved or called as others are. */
int printf(const char *, ...);
static volatile int sink;

#define BODY { unsigned s = x; for (int i = 0; i < (x & 15); i++) { s = s * 3 + i; if (s & 4) sink = s; } return s & 0xffff; }
#define DEFINE(name, ...) __attribute__((__VA_ARGS__)) int name(int x) BODY

DEFINE(plain)
DEFINE(twin)
DEFINE(cloned, target_clones("avx2", "default"))
DEFINE(targeted, target("sse4.2"))
DEFINE(unoptimized, optimize("O0"))
DEFINE(small, optimize("Os"))
DEFINE(bold, optimize("O3", "wrapv"))
DEFINE(chilly, cold)
DEFINE(heated, hot)
DEFINE(feeble, weak)
DEFINE(opaque, noipa)
DEFINE(placed, section(".text.placed"), aligned(4))
DEFINE(patched, patchable_function_entry(3, 1))
DEFINE(uncounted, no_profile_instrument_function, no_instrument_function)
DEFINE(unchecked, no_sanitize_address, no_stack_protector)
static inline DEFINE(forced, always_inline)
int aliased(int) __attribute__((alias("plain")));
int renamed(int x) __asm__("other_name");
int renamed(int x) BODY

static __attribute__((no_sanitize_address, no_instrument_function)) int (*resolve(void))(int) { return twin; }
int resolved(int) __attribute__((ifunc("resolve")));

__attribute__((naked, no_instrument_function)) int bare(int x) { __asm__("movl $5, %eax; ret"); }
__attribute__((const)) int constant(int x) { return x > 5 ? x * x : -x; }
__attribute__((flatten)) int flat(int x) { return plain(x) + chilly(x + 1) + forced(x); }
__attribute__((constructor)) static void early(void) { sink = plain(3); }
__attribute__((noreturn)) void leave(int status) { __builtin_exit(status); }
__attribute__((returns_twice, noinline)) int twice(int x) { return x + sink * 0; }
__attribute__((ms_abi)) int foreign(int x, double y) { return x + y; }

/* Targets that fit no call below. */
struct big { long a[9]; };
struct big by_value(struct big b, double d) { b.a[1] += d; return b; }
void nothing(void) { sink++; }
double floating(float f, long double l) { return f * l; }
int variadic(int n, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, n);
  int r = __builtin_va_arg(list, int);
  __builtin_va_end(list);
  return r + n;
}
static inline __attribute__((always_inline)) int pass(int n, ...) { return variadic(n, __builtin_va_arg_pack()); }

int (*table[])(int) = {plain, twin, cloned, targeted, unoptimized, small, bold, chilly, heated, feeble,
                       opaque, placed, patched, uncounted, unchecked, aliased, renamed, resolved, bare,
                       constant, flat};
struct big (*volatile by_value_pointer)(struct big, double) = by_value;
void (*volatile nothing_pointer)(void) = nothing;
void (*volatile leave_pointer)(int) = leave;
double (*volatile floating_pointer)(float, long double) = floating;

static int through(int (*f)(int), int x) { return f(x) + f(x + 1); }

int main(void) {
  unsigned sum = 0;
  struct big b = {{0}};
  for (int i = 0; i < 400; i++) {
    sum = sum * 7 + table[i % (sizeof table / sizeof *table)](i) + through(table[i % 3], i);
    sum += plain(i) + twin(4) + cloned(i) + targeted(i) + unoptimized(i) + small(i) + bold(i) + chilly(i);
    sum += heated(i) + feeble(i) + placed(i) + patched(i) + uncounted(i) + unchecked(i) + forced(i);
    sum += aliased(i) + renamed(i) + resolved(i) + bare(i) + flat(i) + foreign(i, 2) + pass(1, i);
    sum += through(plain, i) + through(constant, 3) + floating_pointer(i, 2);
    b = by_value_pointer(b, i);
    nothing_pointer();
  }
  printf("%u %ld\n", sum + twice(1), b.a[1]);
  leave_pointer(0);
}
