// Expected: prints 20001 after check --fix: a weak function can call itself too.
int printf(const char *, ...);
__attribute__((weak)) int depth(int n) {
  if (n != 0)
    return depth(n - 1) + 1;
  char *scratch = __builtin_alloca(4000);
  scratch[7] = 1;
  return scratch[7];
}
int main(void) { printf("%d\n", depth(20000)); }
