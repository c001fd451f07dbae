// Runs the scenarios that its arguments name, and is the code that irlens does not see.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *slots[64];
static void (*handler)(void);

void show(long value) { printf(" %ld", value); }
long opaque(long value) { return value; }
void keep(long slot, void *address) { slots[slot] = address; }
void *kept(long slot) { return slots[slot]; }
void keepNumber(long slot, long address) { slots[slot] = (void *)address; }
long peek(long slot) { return *(long *)slots[slot]; }
void touch(void *address) { *(volatile char *)address = 1; }
void onSignal(void (*function)(void)) { handler = function; }
void sendSignal(void) { handler(); }
long callBack(long (*function)(long), long value) { return function(value); }
long readErrno(void) { return errno; }
// The scenarios have a weak one.
long overridden(long value) { return value + 1000; }

int main(int count, char **names) {
  // Small, so that a frame or a loop that takes more stack than it did soon crashes.
  const struct rlimit stack = {1 << 20, 1 << 20}, none = {0, 0}, seconds = {10, 10};
  setrlimit(RLIMIT_STACK, &stack);
  setrlimit(RLIMIT_CORE, &none);
  setrlimit(RLIMIT_CPU, &seconds);
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int index = 1; index < count; ++index) {
    void (*scenario)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, names[index]);
    if (fork() == 0) {
      scenario();
      _exit(0);
    }
    int status = 0;
    wait(&status);
    puts(status == 0 ? " ended" : " crashed");
  }
}
