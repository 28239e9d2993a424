/* An optional library's header, as if installed. */
#pragma GCC system_header
unsigned codec_step(unsigned);
void codec_flush(void) __attribute__((nothrow, leaf));
unsigned codec_weight(unsigned) __attribute__((const));
static inline unsigned codec_twice(unsigned x) { return codec_step(codec_step(x)); }
