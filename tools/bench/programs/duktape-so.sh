# Hides all but its interface, which it uses itself.
client='examples/cmdline/duk_cmdline.c extras/print-alert/duk_print_alert.c'
