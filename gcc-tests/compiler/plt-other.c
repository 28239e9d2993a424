/* A function of another library may be missing until it is called, and so may a mathematical one
   if a shared library calls it. */
/* { dg-options "-fPIC -pie -Wl,--no-as-needed -lm" } */
#include <math.h>
#include <string.h>
#include <netdb.h>
#include "site.h"

OPAQUE double measure(const char *text, double x) {
  return (double)strlen(text) + exp(x) + (gai_strerror(1) != text);
}

int main(void) {
  for (int i = 0; i < 3000; i++)
    measure("", 0);
  return 0;
}

/* { dg-final { scan-dump s {call\s+\*strlen@GOTPCREL} } } */
/* { dg-final { scan-dump s {call\s+gai_strerror@PLT} } } */
/* { dg-final { scan-dump s {call\s+exp@PLT} } } */
