// Preloaded, this ends each of PoCL's buffers at memory that cannot be read, so any read past one is a crash.

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

#define REGION ((size_t)1 << 38)
#define FENCE ((size_t)1 << 20)

void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static char *region, *next;

__attribute__((constructor)) static void reserve(void) {
    next = region = mmap(NULL, REGION, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    // Buffers have OpenCL's widest alignment.
    if (alignment != 128) return *block = __libc_memalign(alignment, size), 0;
    size_t whole = (size + 127) / 128 * 128, pages = (whole + FENCE - 1) / FENCE * FENCE;
    char *start = __atomic_fetch_add(&next, pages + FENCE, __ATOMIC_RELAXED);
    if (start == region) fputs("fenced\n", stderr);
    *block = start + pages - whole;
    return mprotect(start, pages, PROT_READ | PROT_WRITE);
}

void free(void *block) {
    if (!region || (uintptr_t)block - (uintptr_t)region >= REGION) __libc_free(block);
}
