// Decodes a JPEG image and encodes it again, over and over: requantize ROUNDS FILE...
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

static void requantize(unsigned char **data, unsigned long *size, int quality) {
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct in = {.err = jpeg_std_error(&errors)};
  struct jpeg_compress_struct out = {.err = &errors};
  unsigned char *old = *data;
  jpeg_create_decompress(&in);
  jpeg_create_compress(&out);
  jpeg_mem_src(&in, old, *size);
  jpeg_read_header(&in, TRUE);
  jpeg_start_decompress(&in);
  *data = NULL;
  jpeg_mem_dest(&out, data, size);
  out.image_width = in.output_width;
  out.image_height = in.output_height;
  out.input_components = in.output_components;
  out.in_color_space = in.out_color_space;
  jpeg_set_defaults(&out);
  jpeg_set_quality(&out, quality, TRUE);
  jpeg_start_compress(&out, TRUE);
  JSAMPROW row = calloc(in.output_width, (size_t)in.output_components);
  while (in.output_scanline < in.output_height)
    jpeg_write_scanlines(&out, &row, jpeg_read_scanlines(&in, &row, 1));
  jpeg_finish_compress(&out);
  jpeg_destroy_compress(&out);
  jpeg_destroy_decompress(&in);
  free(row);
  free(old);
}

int main(int argc, char **argv) {
  enum { MOST_BYTES = 1 << 20, GENERATIONS = 10 };
  for (int i = 2; i < argc; i++) {
    for (long round = strtol(argv[1], NULL, 10); round > 0; round -= GENERATIONS) {
      FILE *file = fopen(argv[i], "rb");
      if (!file)
        return 1;
      unsigned char *data = malloc(MOST_BYTES);
      unsigned long size = fread(data, 1, MOST_BYTES, file);
      fclose(file);
      for (int generation = 0; generation < GENERATIONS; generation++)
        requantize(&data, &size, 95 - 3 * generation);
      fwrite(data, 1, size, stdout);
      free(data);
    }
  }
  return 0;
}
