// Expected: prints 42 43 44 after check --fix: an offset from null is an address, however null got there.
int printf(const char *, ...);
int shared;
static int at(char *base, long offset) { return *(int *)(base + offset); }
int main(int argc, char **argv) {
  char buffer[8] = {0}, *base = argc > 5 ? buffer : 0;
  *(int *)(base + (long)&shared) = 42;
  int local;
  long address = (long)&local;
  local = 43;
  int merged = *(int *)(base + address);
  local = 44;
  int passed = at(0, address);
  local = 0;
  printf("%d %d %d\n", shared, merged, passed);
}
