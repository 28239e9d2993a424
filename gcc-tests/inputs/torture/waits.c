// Loads that may be prefetched, from arrays between unmapped pages.
// Variant: -O2
// Variant: -O2 -flto
#define COUNT 1024
#include "../prefetch.c"
