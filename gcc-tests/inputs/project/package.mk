app: app.c libtally.so.1
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

libtally.so.1: tally.c
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -fPIC -Wl,-soname,$@ $^ -o $@

install: app
	install -D -t $(DESTDIR)/usr/bin app
	install -D -t $(DESTDIR)/usr/lib libtally.so.1
