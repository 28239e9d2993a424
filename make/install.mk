# `make install` and `make uninstall`. The command, the loader and every plugin that has been built
# go into one folder, arranged as in build/; the other places get links.

prefix = /usr/local
bindir = $(prefix)/bin
libdir = $(prefix)/lib
datadir = $(prefix)/share
mandir = $(datadir)/man
docdir = $(datadir)/doc/sprof
perldir = $(if $(filter /usr,$(prefix)),$(datadir)/perl5,$(prefix)/lib/site_perl)
rpmmacrodir = $(prefix)/lib/rpm/macros.d

home = $(libdir)/sprof
documents = $(wildcard docs/*.* integration/fleet/*)
is_system_wide = $(filter /usr /usr/local,$(prefix:%/=%))

# Each $(call ACTION,SOURCE,DESTINATION) is done or undone.
define installed_files
$(call $(1)_program,$(BUILD)/sprof,$(home)/sprof)
$(call $(1)_data,$(BUILD)/sprof.so,$(home)/sprof.so)
$(call $(1)_data,$(BUILD)/sprof-config.cmake,$(home)/sprof-config.cmake)
$(call $(1)_data,$(BUILD)/sprof.1,$(mandir)/man1/sprof.1)
$(call $(1)_data,integration/completion.bash,$(datadir)/bash-completion/completions/sprof)
$(call $(1)_data,integration/macros.sprof,$(rpmmacrodir)/macros.sprof)
$(call $(1)_data,integration/debhelper/sprof.pm,$(perldir)/Debian/Debhelper/Sequence/sprof.pm)
$(call $(1)_program,integration/debhelper/dh_sprof,$(bindir)/dh_sprof)
$(call $(1)_data,$(BUILD)/dh_sprof.1,$(mandir)/man1/dh_sprof.1)
$(call $(1)_link,$(home)/sprof,$(bindir)/sprof)
$(call $(1)_link,$(home)/sprof.so,$(libdir)/sprof.so)
$(if $(filter /usr/local,$(is_system_wide)),$(call $(1)_link,$(home)/sprof.so,$(libdir)/libsprof-plugin.so))
endef

put_program = install -D -m 755 '$(1)' '$(DESTDIR)$(2)'
put_data = install -D -m 644 '$(1)' '$(DESTDIR)$(2)'
put_link = install -d "$$(dirname '$(DESTDIR)$(2)')" && ln -sfnr '$(DESTDIR)$(1)' '$(DESTDIR)$(2)'
remove_program = rm -f '$(DESTDIR)$(2)'
remove_data = $(remove_program)
remove_link = $(remove_program)

# -fplugin=sprof.so is looked up like a library. In /usr/local/lib that takes an entry in the dynamic
# linker's cache, which ldconfig makes for the soname of a file whose own name begins with "lib".
refresh_cache = $(if $(DESTDIR),,$(if $(is_system_wide),-/sbin/ldconfig))

.PHONY: install uninstall name-is-free
name-is-free:
	@test ! -e '$(DESTDIR)$(bindir)/sprof' -o -L '$(DESTDIR)$(bindir)/sprof' || { echo >&2 \
	  "$(bindir)/sprof is another program, probably glibc's; choose another prefix=, or build the" \
	  "Debian package, which sets that one aside"; exit 1; }

install: name-is-free all $(BUILD)/sprof.1 $(BUILD)/dh_sprof.1
	$(call installed_files,put)
	install -D -m 644 -t '$(DESTDIR)$(home)/sprof-gcc' $(plugins)/*
	install -D -m 644 -t '$(DESTDIR)$(docdir)' $(filter-out %.in,$(documents))
	make/specs.sh "$$(realpath -sm '$(home)')" | install -m 644 /dev/stdin '$(DESTDIR)$(home)/sprof.specs'
ifneq ($(is_system_wide),)
	cat $(plugins)/*.folder | while read -r folder; do install -d '$(DESTDIR)'"$$folder" && \
	  ln -sfnr '$(DESTDIR)$(home)/sprof.so' '$(DESTDIR)'"$$folder/sprof.so" || \
	  echo "GCC will not find -fplugin=sprof, but 'sprof flags' does not need that."; done
endif
	$(refresh_cache)

uninstall: name-is-free
ifneq ($(is_system_wide),)
	cat '$(DESTDIR)$(home)'/sprof-gcc/*.folder | while read -r folder; do \
	  rm -f '$(DESTDIR)'"$$folder/sprof.so"; done
endif
	$(call installed_files,remove)
	rm -f '$(DESTDIR)$(home)/sprof.specs' '$(DESTDIR)$(home)'/sprof-gcc/*.so \
	  '$(DESTDIR)$(home)'/sprof-gcc/*.folder \
	  $(patsubst %,'$(DESTDIR)$(docdir)/%',$(notdir $(documents)))
	-rmdir '$(DESTDIR)$(home)/sprof-gcc' '$(DESTDIR)$(home)' '$(DESTDIR)$(docdir)'
	$(refresh_cache)

all: $(BUILD)/sprof-config.cmake $(plugins)/$(gcc_id).folder

$(BUILD)/sprof-config.cmake: integration/sprof-config.cmake
	install -D -m 644 $< $@

# Where this compiler looks for -fplugin=sprof.
$(plugins)/$(gcc_id).folder: | gcc-headers
	@mkdir -p $(@D)
	realpath '$(gcc_headers:/include=)' >$@

$(BUILD)/sprof.1: docs/sprof.1.in make/manual.sh $(BUILD)/sprof
	make/manual.sh $(BUILD)/sprof >$@

$(BUILD)/dh_sprof.1: integration/debhelper/dh_sprof
	@mkdir -p $(@D)
	pod2man --center Debhelper --release sprof $< $@
