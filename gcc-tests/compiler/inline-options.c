/* The user's options keep the last word on inlining. */
/* { dg-variants {-fno-inline -fno-inline-functions -finline-limit=20 --param=max-inline-insns-auto=20 "--param=max-inline-insns-auto=20 -flto" -Os "-fPIC -fplt"} } */
#include "inline.h"

/* { dg-final { scan-dump-not info {sprof: inlining} } } */
/* { dg-final { call-counts plain {1 20000} } } */
