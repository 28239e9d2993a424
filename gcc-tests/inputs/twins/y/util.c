#include "../../site.h"
SITE(y_yes)
OPAQUE static void step(int i) { if (i % 10) y_yes(); }
void y_run(int i) { step(i); }
