// The kernel's time for page faults. Samples fall only in user code, and so miss it; but a burst
// sees each page that the thread is about to use for the first time.
#ifndef SPROF_COLLECT_EMULATE_FAULTS_H
#define SPROF_COLLECT_EMULATE_FAULTS_H

#include <stdint.h>

// Measures the nanoseconds that this machine takes to give a process a new page and to take it
// back. That takes about a millisecond. 0 if it cannot be done.
uint32_t sprof_measure_page_fault(void);

#endif
