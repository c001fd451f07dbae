int weight(int value);

static int square(int x) { return x * x; }

int sum(const int *values, int count) {
  int acc = count;
  acc = 0;
  for (int i = 0; i < count; i++)
    acc += square(values[i]) + weight(i);
  return acc;
}
