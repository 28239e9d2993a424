# `make check` runs DejaGnu once for each unit test, command test and other suite, in parallel, and
# gathers the results in build/check/sprof.sum and sprof.log. `make check-SUITE` runs one folder of
# gcc-tests/. RUNTESTFLAGS='unit.exp=store.c' picks tests, for a single run.

unit_tests = $(patsubst gcc-tests/unit/%.c,$(BUILD)/unit/%,$(wildcard gcc-tests/unit/*.c))
suites = $(filter-out gcc-tests/lib/% gcc-tests/config/% gcc-tests/fleet/%,$(wildcard gcc-tests/*/*.exp))
# The slow command tests come first, so that the short runs fill the gaps.
test_runs = $(patsubst gcc-tests/%,$(BUILD)/check/runs/%,$(wildcard gcc-tests/command/*.sh) \
  $(filter-out %/command.exp %/unit.exp,$(suites)) $(wildcard gcc-tests/unit/*.c))

# These need daemons and minutes, so only `make check-fleet` runs them.
fleet_runs = $(patsubst gcc-tests/%,$(BUILD)/check/runs/%,$(wildcard gcc-tests/fleet/*.sh))

# $(call runtest,FOLDER,ARGUMENTS). Tests that run make must not inherit this one's options.
runtest = rm -rf $(1) && mkdir -p $(1) && cd $(1) && env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL \
  -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u BUILD \
  SPROF_BUILD='$(abspath $(BUILD))' GCC='$(GCC)' DEJAGNU=/dev/null \
  runtest --tool sprof --srcdir '$(CURDIR)/gcc-tests' $(2)

define gather
@cat $(^:=/sprof.log) >$(BUILD)/check/sprof.log
@cat $(^:=/sprof.sum) >$(BUILD)/check/sprof.sum
@make/tally.sh $(BUILD)/check/sprof.sum || { echo "See $(BUILD)/check/sprof.log." && false; }
endef

.PHONY: check
ifdef RUNTESTFLAGS
picked = $(subst =, ,$(subst ',,$(subst ",,$(RUNTESTFLAGS))))
picked_units = $(or $(filter $(picked:%.c=$(BUILD)/unit/%),$(unit_tests)),$(unit_tests))
check: all $(if $(filter %.exp,$(picked)),$(if $(filter unit.exp,$(picked)),$(picked_units)),$(unit_tests))
	$(call runtest,$(BUILD)/check,$(RUNTESTFLAGS))
else
check: $(test_runs)
	$(gather)
endif

runs_of = $(filter $(BUILD)/check/runs/$(1)/%,$(test_runs) $(fleet_runs))
.SECONDEXPANSION:
check-%: $$(call runs_of,$$*)
	$(if $^,$(gather),$(error there is no suite gcc-tests/$*))

# A run that fails says so in its summary, and does not stop the others.
define run_test
@($(call runtest,$@,$(1)) >output 2>&1) && echo "ok      $(@:$(BUILD)/check/runs/%=%)" || { \
  echo "FAILED  $(@:$(BUILD)/check/runs/%=%)"; \
  grep -qs '^FAIL' $@/sprof.sum || { cat $@/output; echo 'ERROR: $@ broke off' >>$@/sprof.sum; }; }
endef

$(BUILD)/check/runs/unit/%.c: $(BUILD)/unit/% $(BUILD)/sprof always
	$(call run_test,unit.exp=$*.c)

$(BUILD)/check/runs/command/%.sh: all
	$(call run_test,command.exp=$*.sh)

$(BUILD)/fleet-tools:
	MAMBA_ROOT_PREFIX='$(abspath $(BUILD))/mamba' MAMBA_REGISTER_ENVS=false micromamba create --quiet --yes \
	  --prefix '$(abspath $@)' --override-channels --channel conda-forge \
	  minio-server rclone etcd kubernetes-server kubernetes-client

$(BUILD)/check/runs/fleet/%.sh: export PATH := $(PATH):$(abspath $(BUILD))/fleet-tools/bin
$(BUILD)/check/runs/fleet/%.sh: all static | $(BUILD)/fleet-tools
	$(call run_test,fleet.exp=$*.sh)

$(BUILD)/check/runs/%.exp: all
	$(call run_test,$(@F))

$(BUILD)/unit/%: $(BUILD)/objects/gcc-tests/unit/%.c.o $(BUILD)/libsprof.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(libraries) -o $@

$(BUILD)/check/runs/command/shortcuts-exact.sh: torture-tools
$(BUILD)/check/runs/command/notes.sh $(if $(RUNTESTFLAGS),check): $(BUILD)/command/observe
$(BUILD)/check/runs/command/secret.sh $(if $(RUNTESTFLAGS),check): $(BUILD)/command/raw-notes
$(BUILD)/command/%: $(call objects_of,gcc-tests/command/%.c) $(BUILD)/libsprof.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(link_flags) $(LDFLAGS) $^ $(libraries) -o $@

# Proves tools/bootstrap's package lists; see docs/testing.md.
BOOTSTRAP = demo check
.PHONY: minimal-root
minimal-root:
	@make/minimal-root.sh $(BUILD)/minimal-root $(BOOTSTRAP)
