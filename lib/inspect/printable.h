// Names from a profile, made fit to show. They come from files, so they may hold any bytes.
#ifndef SPROF_INSPECT_PRINTABLE_H
#define SPROF_INSPECT_PRINTABLE_H

// The text itself if it is UTF-8; otherwise with each byte beyond ASCII as \xHH. The caller frees
// the result of each function here.
char *sprof_as_utf8(const char *text);

// As above, and with control characters as \xHH too.
char *sprof_printable(const char *text);

// As above, and demangled if it is a C++ name.
char *sprof_display_name(const char *linkage_name);

#endif
