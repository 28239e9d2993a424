// Preloaded into a program, lists in the file "raised" the floating-point flags that it ends with.
#include <fenv.h>
#include <stdio.h>
#include <xmmintrin.h>

__attribute__((destructor)) static void list_flags(void) {
  static const struct {
    unsigned flag;
    const char *name;
  } exceptions[] = {{FE_INVALID, "invalid"},
                    {FE_DIVBYZERO, "division by zero"},
                    {FE_OVERFLOW, "overflow"},
                    {FE_UNDERFLOW, "underflow"},
                    {FE_INEXACT, "inexact"}};
  // Reading the registers spares us libm, which the program may have to do without.
  unsigned short x87;
  __asm__ volatile("fnstsw %0" : "=m"(x87));
  unsigned raised = x87 | _mm_getcsr();
  FILE *list = fopen("raised", "w");
  if (!list)
    return;
  for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
    if (raised & exceptions[i].flag)
      fprintf(list, "%s\n", exceptions[i].name);
  fclose(list);
}
