# Hides all but its interface, which has symbol versions as in Debian.
client=src/lua.c library_flags=("-Wl,--version-script=$src/debian/version-script")
