/* A function that samples missed is compiled as without a profile. A way that they passed by is cold. */
/* { dg-sampled "" } */
#include "cold.h"

/* { dg-final { function-section idle .text } } */
/* { dg-final { scan-dump info {idle has no samples, and is compiled as without a profile} } } */
/* { dg-final { scan-dump-not s {idiv} } } */
/* { dg-final { scan-dump s {busy\.cold} } } */
/* { dg-final { call-counts missed 1 } } */
