AC_INIT([tally], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT([disable-static])
AC_CHECK_HEADERS([unistd.h no-such-header.h])
AC_CHECK_FUNCS([strdup no_such_function])
AC_CHECK_SIZEOF([long])
AC_PROG_CPP_WERROR
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
