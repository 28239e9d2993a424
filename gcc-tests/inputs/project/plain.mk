app: app.o tally.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

CPPFLAGS += -MMD -MP
-include app.d tally.d
