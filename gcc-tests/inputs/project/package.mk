app: app.c libtally.so.1
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

libtally.so.1: tally.c
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -fPIC -Wl,-soname,$@ $^ -o $@

install: app
	$(if $(SHIP_FLAGS),$(MAKE) -f $(firstword $(MAKEFILE_LIST)) install-flags)
	install -D -t "$(DESTDIR)/usr/bin" app
	install -D -t "$(DESTDIR)/usr/lib" libtally.so.1

# Many packages tell how they were compiled, in a text file or in a program.
install-flags:
	echo 'int puts(const char *); int main(void) { puts("$(CFLAGS)"); }' >config.c
	$(CC) $(CFLAGS) $(LDFLAGS) config.c -o tally-config
	install -D -t "$(DESTDIR)/usr/bin" tally-config
	echo '$(CFLAGS) $(LDFLAGS)' >tally.flags
	install -D -m 644 -t "$(DESTDIR)/usr/lib" tally.flags
