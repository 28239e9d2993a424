/* Samples prove nothing about what they missed, which is compiled as without a profile. */
/* { dg-sampled "" } */
#include "cold.h"

/* { dg-final { function-section idle .text } } */
/* { dg-final { scan-dump info {idle has no samples, and is compiled as without a profile} } } */
/* { dg-final { scan-dump-not s {busy\.cold|idiv} } } */
/* { dg-final { call-counts missed 1 } } */
