// Input, files and jumps.
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void scans(void) {
  char word[8], rest[16], letter;
  int a, b, c, taken;
  unsigned char small;
  long big;
  float single;
  double real;
  int count = scanf("%3s%c", word, &letter);
  printf("%d %s %c\n", count, word, letter);
  count = sscanf(" -12,0x1f 017 300 99999999999", "%d ,%i%i%hhu%ld%n", &a, &b, &c, &small, &big, &taken);
  printf("%d %d %d %d %d %ld %d\n", count, a, b, c, small, big, taken);
  count = sscanf("1.5e2x-.25 ab-]c;d e", "%fx%lf %[]a-c-];%*c%[^\n]", &single, &real, word, rest);
  printf("%d %g %g %s %s\n", count, single, real, word, rest);
  printf("%d %d %d\n", sscanf(" ", "%d", &a), sscanf("x", "%d", &a), sscanf("12345%", "%2d%d%%", &a, &b));
  char *line = NULL;
  size_t room = 0;
  ungetc('L', stdin);
  while (getline(&line, &room, stdin) > 0) fputs(line, stdout);
  printf("%d %d %d\n", a, b, !!feof(stdin));
  free(line);
}

static void numbers(void) {
  char list[] = ",0.1,,1e,0x1.8p1,0x,-inf,NaN,1e999,1e-999,1e99999999999, 5.,.,-0,x", *end;
  for (char *text = strtok(list, ","); text; text = strtok(NULL, ",")) {
    errno = 0;
    double number = strtod(text, &end);
    printf("%.17g `%s` %s\n", number, end, strerror(errno));
  }
  long most = strtol("99999999999999999999", NULL, 10);
  int exponent, is_out = errno == ERANGE;
  double whole, fraction = modf(atof("10.25"), &whole), mantissa = frexp(whole, &exponent);
  printf("%ld %d %g %g %d %Lg %d\n", most, is_out, fraction, mantissa, exponent, strtold("2.5", NULL), rand());
  printf("%#.0f %#.0e\n", 3., 20.);
  srand(42);
  clock_t start = clock();
  printf("%d %d\n", rand(), clock() >= start && time(NULL) >= 0);
}

static void files(void) {
  char line[32];
  FILE *file = fopen("input", "r");
  fseek(file, -6, SEEK_END);
  printf("%ld ", ftell(file));
  printf("%s", fgets(line, sizeof line, file));
  printf("%d\n", fputc('x', file));
  fclose(file);
  for (int i = 0; i < 2; i++) fprintf(file = fopen("made", i ? "a" : "w"), "%d\n", i + 7), fclose(file);
  file = fopen("made", "r+");
  fputc('1', file), rewind(file);
  for (int number; fscanf(file, "%d", &number) == 1;) printf("%d ", number);
  fclose(file), remove("made");
  if (!fopen("made", "r")) puts(strerror(errno));
}

static jmp_buf place;
static int compare(const void *a, const void *b) { longjmp(place, *(const int *)a + *(const int *)b); }

int main(void) {
  scans(), numbers(), files();
  for (volatile int round = 0; round < 3; round++) {
    int pair[] = {round, 1}, given = setjmp(place);
    if (!given) qsort(pair, 2, sizeof *pair, compare);
    printf("%d\n", given);
  }
}
