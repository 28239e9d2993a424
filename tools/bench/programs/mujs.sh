# A small JavaScript interpreter: a switch over bytecodes, and properties in search trees.
package=mujs libs=-lm
sources() { ls js*.c regexp.c utf.c main.c; }
train() { echo "$exe $workloads/mixed.js 1 22"; }
ref() { echo "$exe $workloads/mixed.js 2 5"; }
