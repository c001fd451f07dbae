// A line that ends in a code has that warning, and no other line has any.
void *malloc(unsigned long);
void *realloc(void *, unsigned long);
void free(void *);
void exit(int);
char *strcpy(char *, const char *);
char *strdup(const char *);
int strcmp(const char *, const char *);
int puts(const char *);
int rand(void);
void die(const char *);
int check(void);
void keep(void *);

int early_return(void) {
  int *p = malloc(8); // leak
  if (!p)
    return 1;
  if (check() < 0)
    return 2;
  free(p);
  return 0;
}

int cleaned_up(int n) {
  int *p = 0, *q = 0, result = -1;
  if (!(p = malloc(8)) || check())
    goto done;
  if (!(q = malloc(8)) || n > 3)
    goto done;
  *q = n;
  result = *q;
done:
  if (q)
    free(q);
  free(p);
  return result;
}

int reset(void) {
  int *p = malloc(8);
  free(p);
  p = 0;
  free(p);
  return p ? *p : 0;
}

struct Node {
  struct Node *next;
  int value;
};
void wrong_order(struct Node *node) {
  while (node) {
    free(node);
    node = node->next; // useAfterFree
  }
}
void right_order(struct Node *node) {
  while (node) {
    struct Node *next = node->next;
    free(node);
    node = next;
  }
}
void member(struct Node *node) {
  free(node->next);
  node->value = 0;
  free(node->next); // doubleFree
}

static void make(int **out) { *out = malloc(8); }
int through_a_slot(void) {
  int *p;
  make(&p);
  int value = *p; // uninitialisedRead
  free(p);
  return value;
}

static void die_if(int failed) {
  if (failed)
    exit(1);
}
int ends_first(int failed) {
  int *p = malloc(8);
  *p = 1;
  if (failed)
    free(p);
  die_if(failed);
  int value = *p;
  free(p);
  return value;
}

void handed_on(int *old) {
  keep(malloc(8));
  free(old);
}

void grown(void) {
  char *p = malloc(8);
  char *q = realloc(p, 16);
  if (!q) {
    free(p);
    return;
  }
  free(q);
}

struct Bits {
  unsigned low : 3, high : 5;
};
int bit_field(void) {
  struct Bits bits;
  bits.low = 1;
  return bits.low;
}

struct Maybe {
  long value, has;
};
void take(struct Maybe);
void idle_member(void) {
  struct Maybe none;
  none.has = 0;
  take(none);
}

int unset(void) {
  int x;
  return x + 1; // uninitialisedRead
}

void lent(const char *text) {
  char *p = malloc(8); // leak
  char *q = strdup(text);
  strcpy(p, q);
  free(q);
  puts(q); // useAfterFree
}

void dies(int n) {
  char *p = malloc(8);
  if (n < 0) {
    free(p);
    die("negative");
  }
  free(p);
}

void one_of_two(const char *name, char *p) {
  if (!strcmp(name, "a"))
    free(p);
  if (!strcmp(name, "b"))
    free(p);
}

int never_taken(int n, char *s) {
  char *p = malloc(8);
  int sum = 10 / n + s[1];
  if (n == 0 || !s || rand() < 0)
    return 0;
  free(p);
  return sum;
}

union Word {
  int bits;
  float value;
};
void punned(union Word *word) {
  char *p = malloc(8);
  if (word->bits == 1 && word->value == 1.0f)
    return;
  free(p);
  __builtin_memset(p, 0, 0);
}

int second_element(void) {
  int *p = malloc(8);
  p[0] = 1;
  int x = p[1]; // uninitialisedRead
  free(p);
  return x;
}
