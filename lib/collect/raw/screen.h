// Keeps the program's data out of a raw recording.
//
// The recorder notes the arguments of every library call as if it were each function that sprof
// knows, and a profile takes only the notes that fit the real callee. A raw file leaves the machine
// before that step, so it needs the same rule, applied without debug files.
#ifndef SPROF_COLLECT_RAW_SCREEN_H
#define SPROF_COLLECT_RAW_SCREEN_H

#include "collect/recording.h"

// The notes are in order of address, kind and value, and stay so.
void sprof_screen_notes(const struct sprof_recording *recording, struct sprof_address_notes *notes);

#endif
