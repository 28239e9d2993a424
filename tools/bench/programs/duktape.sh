# A JavaScript engine in a hundred units, with reference counts.
package=duktape cppflags='-Isrc-separate -Iextras/print-alert -DDUK_CMDLINE_PRINTALERT_SUPPORT' libs=-lm
sources() { ls src-separate/*.c examples/cmdline/duk_cmdline.c extras/print-alert/duk_print_alert.c; }
train() { echo "$exe $workloads/train.js $workloads/mixed.js"; }
ref() { echo "$exe $workloads/ref.js $workloads/mixed.js"; }
