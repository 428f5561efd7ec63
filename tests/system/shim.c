// A library for LD_PRELOAD that mocks faults of the file system. The environment controls it:
//
//   SHIM_FOLDER   Each call that changes or syncs something below this absolute path is a step.
//   SHIM_LOG      A file that gets a line for each step.
//   SHIM_STEP     The step, from 1, at which SHIM_FAULT happens. Without it, every step.
//   SHIM_FAULT    "kill", "error", "errors" (from that step on), or a shell command to run first.
//   SHIM_READ     The file before whose third read the shell command SHIM_FAULT runs.
//   SHIM_LOCKS    If set, every flock succeeds, as between two hosts whose locks are local.
//   SHIM_MPI      If set, MPI_Testany never returns.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int steps, reads;

__attribute__((constructor)) static void exempt_child_processes(void) { unsetenv("LD_PRELOAD"); }

static char *path_of(int fd, char *path) {
    char link[40];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size < 0 ? 0 : size] = 0;
    return path;
}

// Returns whether the call is to fail.
static int step(const char *call, const char *path) {
    const char *folder = getenv("SHIM_FOLDER"), *fault = getenv("SHIM_FAULT"), *at = getenv("SHIM_STEP");
    if (!folder || strncmp(path, folder, strlen(folder))) return 0;
    pthread_mutex_lock(&mutex);
    int number = ++steps, fails = 0;
    if (getenv("SHIM_LOG")) {
        FILE *log = fopen(getenv("SHIM_LOG"), "a");
        fprintf(log, "%s %s\n", call, path + strlen(folder));
        fclose(log);
    }
    if (fault && !strcmp(fault, "errors")) {
        fails = number >= atoi(at);
    } else if (fault && (!at || number == atoi(at))) {
        if (!strcmp(fault, "kill")) kill(getpid(), SIGKILL);
        fails = !strcmp(fault, "error");
        if (!fails && system(fault)) abort();
    }
    pthread_mutex_unlock(&mutex);
    if (fails) errno = EIO;
    return fails;
}

static int step_on(const char *call, int fd) { return step(call, path_of(fd, (char[PATH_MAX]){0})); }

int open64(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int mode = va_arg(arguments, int);
    va_end(arguments);
    return flags & O_CREAT && step("create", path) ? -1 : REAL(open64)(path, flags, mode);
}

// As on NFS, a close that fails has lost the data.
int close(int fd) {
    int fails = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY && step_on("close", fd) && !ftruncate(fd, 0);
    int status = REAL(close)(fd);
    if (fails) errno = EIO;
    return fails ? -1 : status;
}

ssize_t write(int fd, const void *bytes, size_t size) { return step_on("write", fd) ? -1 : REAL(write)(fd, bytes, size); }
int fsync(int fd) { return step_on("sync", fd) ? -1 : REAL(fsync)(fd); }
int rename(const char *from, const char *to) { return step("rename", to) ? -1 : REAL(rename)(from, to); }
int mkdir(const char *path, mode_t mode) { return step("mkdir", path) ? -1 : REAL(mkdir)(path, mode); }
int rmdir(const char *path) { return step("remove", path) ? -1 : REAL(rmdir)(path); }
int unlink(const char *path) { return step("remove", path) ? -1 : REAL(unlink)(path); }
int flock(int fd, int operation) { return getenv("SHIM_LOCKS") ? 0 : REAL(flock)(fd, operation); }

int unlinkat(int fd, const char *name, int flags) {
    return (fd == AT_FDCWD ? step("remove", name) : step_on("remove-in", fd)) ? -1 : REAL(unlinkat)(fd, name, flags);
}

int MPI_Testany(int count, void *requests, int *place, int *done, void *status) {
    while (getenv("SHIM_MPI")) pause();
    return REAL(MPI_Testany)(count, requests, place, done, status);
}

static void before_read(int fd) {
    const char *file = getenv("SHIM_READ");
    if (file && !strcmp(path_of(fd, (char[PATH_MAX]){0}), file) && __sync_add_and_fetch(&reads, 1) == 3) {
        if (system(getenv("SHIM_FAULT"))) abort();
    }
}

ssize_t read(int fd, void *bytes, size_t size) {
    before_read(fd);
    return REAL(read)(fd, bytes, size);
}

ssize_t pread64(int fd, void *bytes, size_t size, off64_t offset) {
    before_read(fd);
    return REAL(pread64)(fd, bytes, size, offset);
}
