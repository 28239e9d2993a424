# Exports every function that is not static, and much data.
client=xmllint.c
