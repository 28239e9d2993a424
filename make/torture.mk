# `make torture` runs GCC's own tests, csmith's programs and Debian packages under the plugin; see
# docs/testing.md.

torture_parts = $(addprefix torture-,own variants execute tree-prof csmith expectations packages)
torture_run = SPROF_BUILD='$(abspath $(BUILD))' GCC='$(GCC)' gcc-tests/torture/run

.PHONY: torture torture-tools $(torture_parts)
torture: $(torture_parts)

torture-tools: all $(addprefix $(BUILD)/torture/,invent host raised.so)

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

# These two share a process with the programs under test, so they take no sanitizer from CFLAGS.
$(BUILD)/torture/host: gcc-tests/torture/host.c
	@mkdir -p $(@D)
	$(CC) $(c_flags) $< -o $@

$(BUILD)/torture/raised.so: gcc-tests/torture/raised.c
	@mkdir -p $(@D)
	$(CC) $(c_flags) -shared $< -o $@
