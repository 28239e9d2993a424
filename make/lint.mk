# `make lint` runs the linters and the type check; `make build/lint/FILE.tidy` lints one C or C++
# file. Each check leaves a stamp, and runs again only after its input has changed.

# The programs that tests and benchmarks compile are data, written to provoke the compiler.
own_files := $(sort $(shell find integration lib make plugin tools gcc-tests $(wildcard examples .ci) \
  -type f ! -path 'gcc-tests/inputs/*' ! -path 'gcc-tests/compiler/*' \
  ! -path 'tools/bench/workloads/*.c*'))
code_files = $(filter %.c %.cc,$(own_files))
python_files = $(filter %.py,$(own_files))
shell_files = $(sort $(filter %.sh %.bash,$(own_files)) \
  $(shell grep -lE '^.!/.*\b(ba)?sh$$' $(own_files)))

lint = $(BUILD)/lint
stamp = @mkdir -p $(@D) && touch $@
# The analyzer's deep mode takes ten times as long, and sanitizers and fuzzers cover its ground.
tidy = clang-tidy --quiet $< -- -fno-caret-diagnostics \
  -Xclang -analyzer-config -Xclang mode=shallow

.PHONY: lint lint-layers
lint: lint-layers $(lint)/format $(lint)/shell $(if $(python_files),$(lint)/python) \
  $(code_files:%=$(lint)/%.tidy)

lint-layers:
	@make/layers.sh

$(lint)/format: $(code_files) $(filter %.h,$(own_files)) .clang-format
	@echo clang-format
	@clang-format --dry-run -Werror $(filter-out .clang-format,$^)
	$(stamp)

$(lint)/shell: $(shell_files)
	@echo shellcheck
	@shellcheck $^
	$(stamp)

$(lint)/python: $(python_files)
	@echo pyflakes, mypy
	@pyflakes3 $^
	@mypy --strict --no-error-summary --cache-dir $(lint)/mypy $^
	$(stamp)

# An object stands for its source and all its headers.
$(lint)/%.c.tidy: %.c $(BUILD)/objects/%.c.o .clang-tidy
	@echo clang-tidy $<
	@$(tidy) $(c_flags) $(CPPFLAGS)
	$(stamp)

$(lint)/plugin/%.cc.tidy: plugin/%.cc $(BUILD)/objects/$(gcc_id)/%.cc.o .clang-tidy
	@echo clang-tidy $<
	@$(tidy) -std=gnu++17 $(plugin_flags) $(CPPFLAGS)
	$(stamp)
