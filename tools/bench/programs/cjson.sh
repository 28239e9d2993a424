# A JSON parser, under its own test of printing.
package=cjson group=prior libs=-lm
sources() { echo cJSON.c fuzzing/afl.c; }
train() { echo "$exe $src/train.json yes"; }
prepare() { { printf bf && python3 "$workloads/records.py" json 1 5000; } >train.json; }
