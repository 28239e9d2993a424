# Builds build/sprof, and build/sprof.so for the compiler that GCC= names. Plugins for several
# compilers live side by side. Nothing is written outside build/.

GCC = gcc
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
BUILD = build

MAKEFLAGS += --no-builtin-rules
ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
endif

# TARGET-VERSION, as plugin/loader.c spells it.
gcc_id := $(shell cc1=$$(realpath -qe "$$($(GCC) -print-prog-name=cc1)") && \
  echo "$$(basename "$${cc1%/*/*}")-$$($(GCC) -dumpfullversion)")
gcc_headers := $(shell $(GCC) -print-file-name=plugin)/include
plugins = $(BUILD)/sprof-gcc

warnings = -Wall -Wextra $(WERROR)
common_flags = -D_GNU_SOURCE -iquote lib -fPIC -ffunction-sections -fdata-sections $(warnings)
c_flags = -std=gnu11 -fvisibility=hidden -isystem $(BUILD)/generated $(common_flags)
plugin_flags = -fno-rtti -fno-exceptions -fvisibility=hidden -iquote plugin -isystem '$(gcc_headers)' $(common_flags)
link_flags = -Wl,--gc-sections -Wl,--as-needed
libraries = -ldw -lelf -lZydis -ljansson -lprotobuf-c -lzstd -lz -liberty -lm

# The files that match the pattern $(2), at any depth in the folders $(1).
files_in = $(sort $(if $(wildcard $(1)),$(shell find $(1) -type f -name '$(2)')))
write_if_changed = { cat >$@.new && cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
objects_of = $(patsubst %,$(BUILD)/objects/%.o,$(1))
# Of the emulators, only the one for the target's processor is built.
emulators = $(wildcard lib/collect/emulate/*/*.c)
processor := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
emulator = $(or $(wildcard lib/collect/emulate/$(processor)/*.c),lib/collect/emulate/none/emulator.c)
library_objects = $(call objects_of,$(filter-out $(emulators),$(call files_in,lib,*.c)) $(emulator)) \
  $(BUILD)/generated/pprof.pb-c.o
command_objects = $(call objects_of,$(wildcard tools/sprof/*.c))
plugin_objects = $(patsubst plugin/%,$(BUILD)/objects/$(gcc_id)/%.o,$(call files_in,plugin,*.cc))

.PHONY: all always bench clean gcc-headers
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/sprof $(BUILD)/sprof.so $(BUILD)/sprof.specs

$(BUILD)/objects/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(c_flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: lib/format/pprof/%.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(CC) $(c_flags) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(call objects_of,$(wildcard lib/*/pprof/*.c)): $(BUILD)/generated/pprof.pb-c.h

# The assembler embeds these, so the compiler does not list them.
$(call objects_of,lib/inspect/report/page.c): $(wildcard $(addprefix lib/inspect/report/*.,html css js))

gcc-headers:
	@test -n '$(gcc_id)' -a -e '$(gcc_headers)/gcc-plugin.h' || { echo >&2 \
	  "$(GCC) is not a GCC with plugin headers; on Debian, install gcc-VERSION-plugin-dev"; exit 1; }
	@test $(firstword $(subst ., ,$(lastword $(subst -, ,$(gcc_id))))) -ge 12 || { echo >&2 \
	  "$(GCC) is too old; name GCC 12 or later with GCC="; exit 1; }

# A package's files keep their old times, so only their contents tell of an update of GCC.
$(BUILD)/objects/$(gcc_id)/headers.sum: always | gcc-headers
	@mkdir -p $(@D)
	@cat '$(gcc_headers)/plugin-version.h' '$(gcc_headers)/options.h' | cksum | $(write_if_changed)

$(BUILD)/objects/$(gcc_id)/%.cc.o: plugin/%.cc $(BUILD)/objects/$(gcc_id)/headers.sum
	@mkdir -p $(@D)
	$(CXX) $(plugin_flags) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libsprof.a: $(library_objects)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/sprof: $(command_objects) $(BUILD)/libsprof.a
	$(CC) $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(libraries) -o $@

# GCC has its own copy of libiberty, so ours stays hidden.
$(plugins)/$(gcc_id).so: $(plugin_objects) $(BUILD)/libsprof.a
	@mkdir -p $(@D)
	$(CC) -shared $(link_flags) -Wl,--exclude-libs,ALL $(LDFLAGS) $^ $(libraries) -o $@

# A compiler cache hashes only the loader, so its build ID stands for every build of the plugin.
$(BUILD)/sprof.so: $(call objects_of,plugin/loader.c) $(plugins)/$(gcc_id).so $(wildcard $(plugins)/*.so)
	$(CC) -shared -Wl,-soname,sprof.so $(link_flags) $(LDFLAGS) $< -ldl -o $@ \
	  -Wl,--build-id=0x$$(cat $(plugins)/*.so | sha1sum | cut -c-40)

# It holds an absolute path, which changes if the tree is moved.
$(BUILD)/sprof.specs: always | $(BUILD)/sprof.so
	@make/specs.sh "$$(realpath $(BUILD))" | $(write_if_changed)

# tools/bench/speedup.py --help lists the BENCHFLAGS.
bench: all
	tools/bench/speedup.py --sprof $(BUILD) --gcc '$(GCC)' $(BENCHFLAGS)

clean:
	rm -rf $(BUILD)

include $(wildcard make/*.mk)
-include $(call files_in,$(BUILD)/objects,*.d)
