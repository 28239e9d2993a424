/* { dg-options "-fPIE -pie -fplt -falign-functions=16 -falign-loops=16" } */
#include "plt.h"

/* { dg-final { scan-dump s {call\s+strlen@PLT} } } */
/* { dg-final { scan-dump-not s {\.align 32|\.p2align 5} } } */
