# Builds build/sprof and build/sprof.so. Nothing is written outside build/.

GCC = gcc
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
BUILD = build

MAKEFLAGS += --no-builtin-rules
ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
endif

warnings = -Wall -Wextra $(WERROR)
common_flags = -D_GNU_SOURCE -Iinclude -fPIC -ffunction-sections -fdata-sections $(warnings)
c_flags = -std=gnu11 -fvisibility=hidden $(common_flags)
plugin_flags = -fno-rtti -fno-exceptions -isystem $(shell $(GCC) -print-file-name=plugin)/include \
  $(common_flags)
link_flags = -Wl,--gc-sections -Wl,--as-needed
libraries = -ldw -lelf -lZydis -ljansson -lzstd -lz -liberty -lm

objects_of = $(patsubst %,$(BUILD)/objects/%.o,$(1))
library_objects = $(call objects_of,$(wildcard lib/*/*.c))
command_objects = $(call objects_of,$(wildcard tools/sprof/*.c))
plugin_objects = $(call objects_of,$(wildcard plugin/*.cc))
unit_tests = $(patsubst gcc-tests/unit/%.c,$(BUILD)/unit/%,$(wildcard gcc-tests/unit/*.c))

.PHONY: all check clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/sprof $(if $(plugin_objects),$(BUILD)/sprof.so)

$(BUILD)/objects/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(c_flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/objects/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(CXX) $(plugin_flags) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libsprof.a: $(library_objects)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/sprof: $(command_objects) $(BUILD)/libsprof.a
	$(CC) $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(libraries) -o $@

# GCC has its own copy of libiberty, so ours stays hidden.
$(BUILD)/sprof.so: $(plugin_objects) $(BUILD)/libsprof.a
	$(CC) -shared $(link_flags) -Wl,--exclude-libs,ALL $(LDFLAGS) $^ $(libraries) -o $@

$(BUILD)/unit/%: $(BUILD)/objects/gcc-tests/unit/%.c.o $(BUILD)/libsprof.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(libraries) -o $@

check: all $(unit_tests)
	@mkdir -p $(BUILD)/check
	cd $(BUILD)/check && SPROF_BUILD='$(abspath $(BUILD))' GCC='$(GCC)' DEJAGNU=/dev/null \
	  runtest --tool sprof --srcdir '$(CURDIR)/gcc-tests' $(RUNTESTFLAGS)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/objects/*/*.d $(BUILD)/objects/*/*/*.d)
