/* { dg-sampled "" } */
/* { dg-profile-options "-fplugin-arg-sprof-small-code" } */
#include "cold.h"

/* { dg-final { scan-dump info {idle has no samples, and is compiled for size} } } */
/* { dg-final { scan-dump s {idiv} } } */
