# Hides all but its interface.
client=$workloads/render.c cppflags="${cppflags/-DCMARK_STATIC_DEFINE/-Dcmark_EXPORTS} -fvisibility=hidden"
