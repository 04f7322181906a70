#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair { long first; double second; };
struct large { long parts[4]; };

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static void farewell(void) { puts("farewell"); }

static double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0;
  while (count--) total += va_arg(list, int);
  struct pair pair = va_arg(list, struct pair);
  total += pair.first + pair.second + va_arg(list, struct large).parts[3];
  total += va_arg(list, long double);
  va_end(list);
  return total;
}

static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vfprintf(stdout, format, list);
  va_end(list);
}

int main(int argc, char **argv) {
  atexit(farewell);
  int *numbers = calloc(2, sizeof *numbers);
  numbers = realloc(numbers, (argc + 1) * sizeof *numbers);
  for (int i = 1; i < argc; i++) numbers[i + 1] = atoi(argv[i]);
  qsort(numbers, argc + 1, sizeof *numbers, ascending);
  for (int i = 0; i <= argc; i++) printf("%+4d|%-4x|%04u|", numbers[i], numbers[i] & 255, (unsigned char)numbers[i]);
  free(numbers);

  char text[32], line[8];
  snprintf(text, 8, "%s-%c", "truncated", 'x');
  strcat(text, strrchr("a/b/c", '/'));
  for (char *at = text; *at; at++) *at = isalpha(*at) ? toupper(*at) : '_';
  say("\n%s %zu %.2s %#o %lld %%\n", text, strlen(text), text, 8, -1LL << 40);
  printf("%f %.3e %g %g %g %8.2f\n", sqrt(2), 12345.678, 0.0001, 1e-5, 1e6, -pow(2, 0.5));
  printf("%g\n", sum(2, 1, 2, (struct pair){3, 0.5}, (struct large){{0, 0, 0, 10}}, 0.25L));
  while (fgets(line, sizeof line, stdin)) printf("[%s]", line);
  int sized[argc];
  memset(sized, 0, sizeof sized);
  return sized[argc - 1];
}
