# C++ with default visibility: its templates and inline functions are exported too.
client=util/parse.cpp
