// An OpenCL driver with one GPU, which goes wrong in the way that FAULT names. It follows cl_khr_icd.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IS(fault) (strcmp(FAULT, fault) == 0)

static void *functions[256];
// A platform or a device begins with its driver's functions.
static void **object = functions;

static int give(const void *value, size_t size, void *out, size_t *size_out) {
    if (out) memcpy(out, value, size);
    if (size_out) *size_out = size;
    return 0;
}
#define TEXT(text) give(text, strlen(text) + 1, out, size_out)
#define NUMBER(type, value) give(&(type){value}, sizeof(type), out, size_out)

static int platform_info(void *platform, unsigned what, size_t room, void *out, size_t *size_out) {
    return TEXT(what == 0x901 ? "OpenCL 1.2" : what == 0x904 ? "cl_khr_icd" : "mock " FAULT);
}

static int list(unsigned room, void **out, unsigned *count) {
    if (out) *out = &object;
    if (count) *count = 1;
    return 0;
}

static int devices(void *platform, uint64_t kinds, unsigned room, void **out, unsigned *count) {
    if (IS("aborts")) fputs("the mock gives up\n", stderr), abort();
    while (IS("hangs")) pause();
    return IS("fails") ? -6 : IS("empty") || !(kinds & 4) ? -1 : list(room, out, count);
}

static int device_info(void *device, unsigned what, size_t room, void *out, size_t *size_out) {
    switch (what) {
        case 0x1000: return NUMBER(uint64_t, 4);
        case 0x101f: return NUMBER(uint64_t, 1 << 30);
        case 0x1031: return NUMBER(void *, &object);
        case 0x102b: case 0x102d: return TEXT("card that " FAULT);
        case 0x103d: return TEXT(IS("is_old") ? "OpenCL C 1.1 " : "OpenCL C 1.2 ");
        default: return NUMBER(uint32_t, 1);
    }
}

// LLVM ends a process in this way, and 1 would pass for a failed check.
static void create_context(void) {
    if (IS("stalls")) fputs("the mock stalls\n", stderr);
    while (IS("stalls")) pause();
    exit(1);
}

void *clGetExtensionFunctionAddress(const char *name) {
    void *first[] = {list, platform_info, devices, device_info, create_context};
    memcpy(functions, first, sizeof first);
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)platform_info : (void *)list;
}
