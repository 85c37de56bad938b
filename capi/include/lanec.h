/* lanec: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out.
 *
 * Link with -llanec_c. Strings are UTF-8 and end in a zero byte. Any function can be called from any
 * thread; an object that one thread changes must not be in use by another. No function prints, exits
 * or lets a panic out. A null pointer is never followed: it is refused, or counts as empty.
 *
 * Later releases keep these functions and numbers, and may add settings, statuses and figures. */

#ifndef LANEC_H
#define LANEC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lanec_options lanec_options;
typedef struct lanec_compiler lanec_compiler;
typedef struct lanec_result lanec_result;

typedef int32_t lanec_status;
enum {
  LANEC_OK = 0,
  LANEC_USAGE = 1,       /* an argument or a setting is wrong */
  LANEC_INVALID = 2,     /* the input is not legal IR */
  LANEC_UNSUPPORTED = 3, /* it is legal, but lanec cannot compile it */
  LANEC_LIMIT = 4,       /* it is past a limit of lanec or of the chip */
  LANEC_INTERNAL = 5     /* a fault in lanec */
};

/* The library's version, such as "0.1.0". */
const char *lanec_version(void);

/* Settings for an object file at -O2, for the target that the module names. */
lanec_options *lanec_options_new(void);
void lanec_options_free(lanec_options *options);

/* Changes a setting; docs/library.md lists them. An unknown name, or a value that it cannot take, gives
 * LANEC_USAGE. */
lanec_status lanec_options_set(lanec_options *options, const char *name, const char *value);

/* Adds a library of IR text or bitcode, which is copied. The name appears in errors. */
lanec_status lanec_options_link(lanec_options *options, const char *name, const void *bytes, size_t size);

/* Compiles IR text or bitcode. The result is never null, and must be freed. */
lanec_result *lanec_compile(const char *name, const void *bytes, size_t size, const lanec_options *options);
void lanec_result_free(lanec_result *result);

/* Does what lanec_compile does, with a copy of the options, and reads its libraries only once. Several
 * threads can compile with one at the same time. */
lanec_compiler *lanec_compiler_new(const lanec_options *options);
lanec_result *lanec_compiler_compile(const lanec_compiler *compiler, const char *name, const void *bytes,
                                     size_t size);
void lanec_compiler_free(lanec_compiler *compiler);

/* What these return lasts as long as the result. */
lanec_status lanec_result_status(const lanec_result *result);
/* The output file. After an error there is none, and its size is 0. */
const uint8_t *lanec_result_bytes(const lanec_result *result);
size_t lanec_result_size(const lanec_result *result);
/* The module's assembly if the setting "listing" is 1; else null. */
const char *lanec_result_listing(const lanec_result *result);
/* For Vulkan, JSON that tells a host how to launch the kernels; else null. */
const char *lanec_result_reflection(const lanec_result *result);
/* The error, with its file, line, column and function; "" if there is none. */
const char *lanec_result_message(const lanec_result *result);
/* Where the error is, from 1; 0 if it has no place in a text. */
uint32_t lanec_result_line(const lanec_result *result);
uint32_t lanec_result_column(const lanec_result *result);

size_t lanec_result_kernel_count(const lanec_result *result);
/* Null if there is no such kernel. */
const char *lanec_result_kernel_name(const lanec_result *result, size_t kernel);
/* One of code-bytes, sgprs, vgprs, local-bytes, scratch-bytes and occupancy; -1 if it is not known. */
int64_t lanec_result_kernel_figure(const lanec_result *result, size_t kernel, const char *figure);

#ifdef __cplusplus
}
#endif

#endif
