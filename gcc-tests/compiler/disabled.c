/* { dg-profile-options "-fplugin-arg-sprof-disable=sizes,inline,context,switch,plt,align" } */
#include "inline.h"

/* { dg-final { scan-dump info {sprof: often is hot} } } */
/* { dg-final { scan-dump-not info {sprof: (inlining|aligning)} } } */
