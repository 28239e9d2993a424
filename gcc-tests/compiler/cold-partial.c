/* { dg-profile-options "-fprofile-partial-training" } */
#include "cold.h"

/* { dg-final { function-section busy .text.hot } } */
/* { dg-final { function-section idle .text } } */
/* { dg-final { scan-dump-not s {busy\.cold} } } */
