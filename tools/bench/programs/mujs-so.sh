# Exports every function that is not static.
client=main.c
