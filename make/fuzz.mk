# `make fuzz` runs each libFuzzer target of gcc-tests/fuzz/ for FUZZ_SECONDS, under ASan and UBSan;
# `make fuzz-NAME` runs one. Its corpus and its findings stay in build/fuzz/runs/NAME/.

FUZZ_CC = clang
FUZZ_SECONDS = 60
fuzzers = $(basename $(notdir $(wildcard gcc-tests/fuzz/*.c)))
fuzz_flags = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzzers fuzz-seeds
fuzz: $(fuzzers:%=fuzz-%)

fuzzers:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(fuzz_flags)' \
	  $(fuzzers:%=$(BUILD)/fuzz/fuzzers/%)

$(BUILD)/fuzzers/%: $(BUILD)/objects/gcc-tests/fuzz/%.c.o $(BUILD)/libsprof.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(libraries) -o $@

fuzz-seeds: all
	@SPROF_SOURCE='$(CURDIR)' SPROF_BUILD='$(abspath $(BUILD))' GCC='$(GCC)' \
	  gcc-tests/fuzz/seeds $(BUILD)/fuzz/runs

fuzz-%: fuzzers fuzz-seeds
	@cd $(BUILD)/fuzz/runs/$* && if ../../fuzzers/$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	  $(FUZZFLAGS) corpus >log 2>&1; then echo "$*: $$(tail -n 1 log)"; else tail -n 60 log; false; fi
