/* { dg-options "-fPIE -pie" } */
#include "plt.h"

/* { dg-final { scan-dump s {call\s+\*strlen@GOTPCREL} } } */
/* { dg-final { scan-dump s {call\s+\*\w*strtol@GOTPCREL} } } */
/* { dg-final { scan-dump s {call\s+getenv@PLT} } } */
/* { dg-final { scan-dump s {\.align 32} } } */
/* { dg-final { scan-dump s {\.p2align 5} } } */
