# `make torture` runs GCC's own tests and csmith's programs under the plugin; see docs/testing.md.

torture_parts = torture-own torture-execute torture-tree-prof torture-csmith torture-expectations
torture_run = SPROF_BUILD='$(abspath $(BUILD))' GCC='$(GCC)' gcc-tests/torture/run

.PHONY: torture torture-tools $(torture_parts)
torture: $(torture_parts)

torture-tools: all $(BUILD)/torture/invent

$(torture_parts): torture-%: torture-tools
	@$(torture_run) $* $(COUNT) >$(BUILD)/torture/$*.sum
	@make/tally.sh $(BUILD)/torture/$*.sum

$(BUILD)/check/runs/torture/torture.exp: torture-tools
ifdef RUNTESTFLAGS
check: torture-tools
endif

$(BUILD)/torture/invent: $(call objects_of,gcc-tests/torture/invent.c) $(BUILD)/libsprof.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(libraries) -o $@
