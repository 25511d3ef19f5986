// Preloaded into the program, this makes system calls fail as those of a network file system or a huge machine do.
//
// FAIL_AT=K gives EIO for the K-th look at a file, and says "injected" on stderr. FAIL_LOCKS keeps locks from being
// looked at. FAIL_AFFINITY refuses to list the CPUs, as Linux does when they outnumber the caller's 1,024 bits.
// BEFORE_LOCK is a shell command that runs once, between the opening of a checkpoint and its locking.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
enum { F_OFD_GETLK_COMMAND = 36, F_OFD_SETLK_COMMAND = 37 };

static int fails(const char *path) {
    static _Atomic int looks;
    const char *at = getenv("FAIL_AT");
    if (!at || !path || !strncmp(path, "/proc", 5) || !strncmp(path, "/sys", 4) || ++looks != atoi(at)) return 0;
    if (write(2, "injected\n", 9) < 0) abort();
    errno = EIO;
    return 1;
}

int statx(int folder, const char *path, int flags, unsigned mask, void *found) {
    return fails(path) ? -1 : REAL(statx)(folder, path, flags, mask, found);
}

int open64(const char *path, int flags, unsigned mode) {
    return fails(path) ? -1 : REAL(open64)(path, flags, mode);
}

char *realpath(const char *path, char *resolved) {
    // The first version of this function cannot allocate its result, and the other name always does.
    return fails(path) ? NULL : resolved ? REAL(realpath)(path, resolved) : canonicalize_file_name(path);
}

int fcntl(int file, int command, void *argument) {
    const char *meddling = getenv("BEFORE_LOCK");
    if (command == F_OFD_SETLK_COMMAND && meddling) {
        char *line = strdup(meddling);
        if (unsetenv("BEFORE_LOCK") || system(line)) abort();
    }
    if (command == F_OFD_GETLK_COMMAND && getenv("FAIL_LOCKS")) return errno = ENOLCK, -1;
    return REAL(fcntl)(file, command, argument);
}

int sched_getaffinity(int process, size_t size, void *cpus) {
    if (getenv("FAIL_AFFINITY")) return errno = EINVAL, -1;
    return REAL(sched_getaffinity)(process, size, cpus);
}
