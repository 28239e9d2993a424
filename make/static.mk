# `make static` links the command without shared libraries, as build/static/sprof, for recording on
# any machine. Debian has no static Zydis, so that is compiled from its source package, unless
# ZYDIS_SOURCE names a copy of the release whose headers are installed.

ZYDIS_SOURCE = $(BUILD)/static/zydis

.PHONY: static
static: $(BUILD)/static/sprof

$(BUILD)/static/zydis:
	@mkdir -p $(@D)
	CORPUS_CACHE='$(abspath $(@D))/apt' tools/bench/corpus unpack zydis $@

$(BUILD)/static/libZydis.a: | $(ZYDIS_SOURCE)
	@mkdir -p $(@D)/objects
	cd $(@D)/objects && source='$(abspath $(ZYDIS_SOURCE))' && $(CC) -O2 -DNDEBUG -c \
	  -I"$$source/include" -I"$$source/src" "$$source"/src/*.c
	$(AR) rcs $@ $(@D)/objects/*.o

$(BUILD)/static/sprof: $(command_objects) $(BUILD)/libsprof.a $(BUILD)/static/libZydis.a
	$(CC) -static -s $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(filter-out -lZydis,$(libraries)) \
	  -llzma -lbz2 -o $@
