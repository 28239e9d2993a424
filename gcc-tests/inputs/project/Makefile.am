lib_LTLIBRARIES = libtally.la
libtally_la_SOURCES = tally.c
bin_PROGRAMS = app
app_LDADD = libtally.la
