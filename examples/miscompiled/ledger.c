#include <stdio.h>

__attribute__((noinline)) int is_overdrawn(int balance) {
  int paid = balance + 1500000000;
  int refunded = paid + 700000000;
  return refunded < 100000000;
}

int main(void) {
  volatile int balance = -2000000000;
  printf("overdrawn: %d\n", is_overdrawn(balance));
}
