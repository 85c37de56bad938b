/* Compiles a file of LLVM IR to an AMDGPU code object:  compile CHIP INPUT OUTPUT */

#include <stdio.h>

#include "lanec.h"

static char input[1 << 20];

static int save(const char *path, const lanec_result *result) {
  FILE *file = fopen(path, "wb");
  if (!file)
    return 0;
  size_t size = lanec_result_size(result);
  int is_whole = fwrite(lanec_result_bytes(result), 1, size, file) == size;
  return fclose(file) == 0 && is_whole;
}

int main(int argc, char **argv) {
  FILE *file = argc == 4 ? fopen(argv[2], "rb") : NULL;
  size_t size = file ? fread(input, 1, sizeof input, file) : 0;
  if (!file || !feof(file)) {
    fputs("usage: compile CHIP INPUT OUTPUT, with an input below 1 MiB\n", stderr);
    return 2;
  }
  fclose(file);

  lanec_options *options = lanec_options_new();
  lanec_options_set(options, "cpu", argv[1]);
  lanec_options_set(options, "file-type", "hsaco");
  lanec_result *result = lanec_compile(argv[2], input, size, options);
  lanec_options_free(options);

  int is_done = 0;
  if (lanec_result_status(result) != LANEC_OK)
    fprintf(stderr, "%s\n", lanec_result_message(result));
  else if (!(is_done = save(argv[3], result)))
    perror(argv[3]);
  for (size_t kernel = 0; kernel < lanec_result_kernel_count(result); kernel++)
    printf("%s: %lld VGPRs\n", lanec_result_kernel_name(result, kernel),
           (long long)lanec_result_kernel_figure(result, kernel, "vgprs"));
  lanec_result_free(result);
  return is_done ? 0 : 1;
}
