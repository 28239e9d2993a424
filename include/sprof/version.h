#ifndef SPROF_VERSION_H
#define SPROF_VERSION_H

#define SPROF_VERSION "0.1.0"

#endif
