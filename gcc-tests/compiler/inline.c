/* A hot call is inlined beyond GCC's limits, unless an attribute, interposition or the stack forbids. */
/* { dg-variants {"" -g -flto} } */
#include "inline.h"

/* { dg-final { scan-dump-times info {sprof: inlining} 1 } } */
/* { dg-final { scan-dump info {sprof: inlining plain\S* into often\S*: called 20000 times} } } */
/* { dg-final { call-counts plain 1 } } */
