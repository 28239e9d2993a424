/* Exact counts prove that code did not run. */
#include "cold.h"

/* { dg-final { function-section busy .text.hot } } */
/* { dg-final { function-section idle .text.unlikely } } */
/* { dg-final { function-section busy.cold .text.unlikely } } */
