// Runs the twins of kernels, and writes their outputs end to end. `host.rs` defines the macros.
//
// Each lane is a coroutine, which runs until it needs the other lanes and then names its position in the
// kernel's text. The lanes at the earliest position go on together, so those that took different paths
// meet again where a wave's lanes do.

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

typedef void Kernel(void *out, const void *in, uint32_t a, uint64_t b);

// What the twins' module defines. The last kernel is null.
extern Kernel *const kernels[];
extern const char input[];
extern const unsigned wave_size;

enum { STACK_BYTES = 1 << 20, AT_BARRIER = INT_MAX - 1, FINISHED = INT_MAX };

static struct {
    ucontext_t context;
    int position;
    uint64_t offer;
} lanes[LANES];

static ucontext_t scheduler;
static Kernel *kernel;
static _Alignas(64) char output[OUTPUT_BYTES];
static unsigned me;
static uint64_t together;

unsigned lane(void) { return me; }

void converge(int position) {
    lanes[me].position = position;
    swapcontext(&lanes[me].context, &scheduler);
}

void barrier(void) { converge(AT_BARRIER); }

static void run_lane(void) {
    kernel(output, input, SCALAR_A, SCALAR_B);
    converge(FINISHED);
}

static void run_group(char *stacks) {
    for (me = 0; me < LANES; me++) {
        ucontext_t *context = &lanes[me].context;
        getcontext(context);
        context->uc_stack = (stack_t){.ss_sp = stacks + me * STACK_BYTES, .ss_size = STACK_BYTES};
        makecontext(context, run_lane, 0);
        lanes[me].position = 0;
    }
    for (;;) {
        int earliest = FINISHED;
        for (unsigned at = 0; at < LANES; at++)
            if (lanes[at].position < earliest) earliest = lanes[at].position;
        if (earliest == FINISHED) return;
        together = 0;
        for (unsigned at = 0; at < LANES; at++) together |= (uint64_t)(lanes[at].position == earliest) << at;
        for (me = 0; me < LANES; me++)
            if (together >> me & 1) swapcontext(&scheduler, &lanes[me].context);
    }
}

int main(void) {
    char *stacks = malloc(LANES * STACK_BYTES);
    for (unsigned at = 0; (kernel = kernels[at]); at++) {
        memset(output, 0, sizeof output);
        run_group(stacks);
        if (write(STDOUT_FILENO, output, sizeof output) != sizeof output) return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

// Older C runtimes lack these two, which round to bfloat.

__bf16 __truncdfbf2(double x) {
    int exponent;
    frexp(x, &exponent);
    int up = 8 - (exponent < -125 ? -125 : exponent);
    union { float whole; __bf16 halves[2]; } rounded = {(float)ldexp(rint(ldexp(x, up)), -up)};
    return rounded.halves[1];
}

__bf16 __truncsfbf2(float x) { return __truncdfbf2(x); }

// The lane intrinsics, after AMD's ISA guides. From here on, a lane's number counts within its wave.

#define INTRINSIC(name, result, function, ...)            \
    result function(__VA_ARGS__) __asm__("amdgcn." name); \
    result function(__VA_ARGS__)

static unsigned own(void) { return me % wave_size; }

static uint64_t active(void) { return together >> (me - own()) & UINT64_MAX >> (64 - wave_size); }

static bool is_active(unsigned other) { return active() >> other & 1; }

static void keep_step(void) { converge(lanes[me].position); }

// What `source` offers, or `otherwise` if it is not active.
static uint64_t fetch(uint64_t offer, unsigned source, uint64_t otherwise) {
    lanes[me].offer = offer;
    keep_step();
    uint64_t fetched = is_active(source) ? lanes[me - own() + source].offer : otherwise;
    keep_step();
    return fetched;
}

INTRINSIC("ballot.i64", uint64_t, ballot, bool vote) {
    lanes[me].offer = vote;
    keep_step();
    uint64_t votes = 0;
    for (unsigned other = 0; other < wave_size; other++)
        if (is_active(other)) votes |= lanes[me - own() + other].offer << other;
    keep_step();
    return votes;
}

INTRINSIC("ballot.i32", uint32_t, ballot32, bool vote) { return ballot(vote); }

INTRINSIC("inverse.ballot.i64", bool, inverse_ballot, uint64_t votes) { return votes >> own() & 1; }

INTRINSIC("inverse.ballot.i32", bool, inverse_ballot32, uint32_t votes) { return inverse_ballot(votes); }

static uint32_t count_below(uint64_t mask) { return __builtin_popcountll(mask & ((1ull << own()) - 1)); }

INTRINSIC("mbcnt.lo", uint32_t, mbcnt_lo, uint32_t mask, uint32_t start) { return start + count_below(mask); }

INTRINSIC("mbcnt.hi", uint32_t, mbcnt_hi, uint32_t mask, uint32_t start) {
    return start + count_below((uint64_t)mask << 32);
}

INTRINSIC("ds.bpermute", uint32_t, bpermute, uint32_t address, uint32_t x) {
    return fetch(x, address / 4, 0);
}

static unsigned in_quad(unsigned picks) { return (own() & ~3) | (picks >> own() % 4 * 2 & 3); }

INTRINSIC("ds.swizzle", uint32_t, swizzle, uint32_t x, uint32_t pattern) {
    unsigned by_masks = ((own() & pattern) | pattern >> 5) ^ pattern >> 10;
    return fetch(x, pattern & 0x8000 ? in_quad(pattern) : (own() & 32) | (by_masks & 31), 0);
}

static uint32_t from_row(unsigned row, uint32_t x, uint32_t low, uint32_t high, uint32_t otherwise) {
    return fetch(x, row * 16 + (((uint64_t)high << 32 | low) >> own() % 16 * 4 & 15), otherwise);
}

// The generator never asks for the values of inactive lanes, which is the parameter without a name.
#define PERMLANE uint32_t old, uint32_t x, uint32_t low, uint32_t high, bool, bool reads_zero

INTRINSIC("permlane16.i32", uint32_t, permlane16, PERMLANE) {
    return from_row(own() / 16, x, low, high, reads_zero ? 0 : old);
}

INTRINSIC("permlanex16.i32", uint32_t, permlanex16, PERMLANE) {
    return from_row(own() / 16 ^ 1, x, low, high, reads_zero ? 0 : old);
}

// The place in the row that a DPP pattern reads. A shift may leave the row.
static unsigned dpp_source(unsigned pattern) {
    unsigned place = own() % 16, by = pattern % 16;
    switch (pattern >> 4) {
    case 0x10: return place + by;
    case 0x11: return place - by;
    case 0x12: return (place - by) % 16;
    case 0x14: return place ^ (by == 0 ? 15 : 7);
    default: return in_quad(pattern) % 16;
    }
}

static uint64_t dpp(uint64_t old, uint64_t x, unsigned pattern, unsigned rows, unsigned banks,
                    bool reads_zero) {
    unsigned source = dpp_source(pattern);
    uint64_t otherwise = reads_zero ? 0 : old;
    uint64_t fetched = fetch(x, (own() & ~15) | source % 16, otherwise);
    if (!(rows >> own() / 16 & banks >> own() / 4 % 4 & 1)) return old;
    return source < 16 ? fetched : otherwise;
}

#define FOR_WIDTH(bits, T)                                                                             \
    INTRINSIC("readfirstlane.i" #bits, T, read_first##bits, T x) {                                     \
        return fetch(x, __builtin_ctzll(active()), 0);                                                 \
    }                                                                                                  \
    INTRINSIC("readlane.i" #bits, T, read##bits, T x, unsigned source) { return fetch(x, source, 0); } \
    INTRINSIC("writelane.i" #bits, T, write##bits, T x, unsigned to, T old) {                          \
        return own() == to ? x : old;                                                                  \
    }                                                                                                  \
    INTRINSIC("update.dpp.i" #bits, T, dpp##bits, T old, T x, unsigned pattern, unsigned rows,         \
              unsigned banks, bool reads_zero) {                                                       \
        return dpp(old, x, pattern, rows, banks, reads_zero);                                          \
    }

FOR_WIDTH(16, uint16_t)
FOR_WIDTH(32, uint32_t)
FOR_WIDTH(64, uint64_t)

INTRINSIC("readfirstlane.p1", uintptr_t, read_first_global, uintptr_t x) { return read_first64(x); }

INTRINSIC("readfirstlane.p2", uintptr_t, read_first_constant, uintptr_t x) { return read_first64(x); }
