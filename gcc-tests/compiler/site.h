/* A call that no optimization removes or merges, so that tests can find its block in a dump. */
#define SITE(name) \
  __attribute__((noipa, weak)) void name(void) { __asm__ volatile(""); }
#define OPAQUE __attribute__((noipa))
