#include <math.h>

void marks(int n, int m, const double x[n], const double table[m], double y[n]) {
  int at[n];
  for (int i = 0; i < n; i++) at[i] = 2 * i;
  for (int i = 0; i < n; i++) y[i] = hypot(round(x[i]), ceil(x[i]) - trunc(x[i])) + table[at[i]];
}
