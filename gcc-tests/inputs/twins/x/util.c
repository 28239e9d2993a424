#include "../../site.h"
SITE(x_yes)
OPAQUE static void step(int i) { if (i % 10) x_yes(); }
void x_run(int i) { step(i); }
