// Each function that begins with `bench_` is timed by itself.
#include <stdlib.h>

unsigned bench_arithmetic(void) {
  unsigned state = 1, sum = 0;
  for (int i = 0; i < 500000; i++) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    sum += state % 1000;
  }
  return sum;
}

int bench_sieve(void) {
  enum { LIMIT = 300000 };
  char *composite = calloc(LIMIT, 1);
  int primes = 0;
  for (long n = 2; n < LIMIT; n++)
    if (!composite[n] && ++primes)
      for (long multiple = n * n; multiple < LIMIT; multiple += n) composite[multiple] = 1;
  free(composite);
  return primes;
}

struct node { int key; struct node *child[2]; };

__attribute__((noinline)) static void insert(struct node **at, int key) {
  if (*at) return insert(&(*at)->child[key > (*at)->key], key);
  *at = calloc(1, sizeof **at);
  (*at)->key = key;
}

static int fell(struct node *tree) {
  if (!tree) return 0;
  int count = 1 + fell(tree->child[0]) + fell(tree->child[1]);
  free(tree);
  return count;
}

int bench_tree(void) {
  struct node *tree = 0;
  for (unsigned i = 0; i < 20000; i++) insert(&tree, i * 2654435761u >> 8);
  return fell(tree);
}

enum { SIDE = 64 };

__attribute__((noinline)) static void multiply(double *restrict out, const double *a, const double *b) {
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      double sum = 0;
      for (int k = 0; k < SIDE; k++) sum += a[i * SIDE + k] * b[k * SIDE + j];
      out[i * SIDE + j] = sum;
    }
}

double bench_matrix(void) {
  static double a[SIDE * SIDE], out[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; i++) a[i] = i / 7.0;
  multiply(out, a, a);
  return out[SIDE];
}
