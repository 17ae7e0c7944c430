/* Each test function is compared with gcc, bit for bit. */
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b) do { double kept = a; a = b; b = kept; } while (0)
#define AT(i, j) ((i) * 3 + (j))
typedef float sample;
enum mode { OFF, LOW = 4, HIGH };
static const double weights[] = {0.25, 0.5, 0.125};
static const int order = 3;

void test_promotions(int n, const uint8_t *wild8, const int16_t *wild16, const uint32_t *wildu, const int *wild, long *out) {
  for (int i = 0; i < n; i++) {
    uint8_t narrow = wild8[i] * wild8[i + 1] + (wild16[i] >> 3) - ~wild8[i];
    out[i] = narrow + wild8[i] * wild16[i] + (wildu[i] + wild[i]) + (wild[i] < wildu[i]) + (wild8[i] == 300) + -wild8[i] / 7;
    out[i + 8] = (wild[i] * wild[i + 1] + 1L) % 1000 + (wildu[i] >> 5) + (wild[i] >> 5) + (wild8[i] << 20) + (char)wild[i];
    out[i + 16] = (wild[i] + 0x80000000) + (wild[i] + 2147483648) + (wild[i] < 0ul) + '\377' + '\n' + 010 + sizeof(short);
  }
}

void test_compound(int n, const int *wild, const double *x, int8_t *small, unsigned short *wide, bool *flag, int *whole) {
  for (int i = 0; i < n; i++) {
    small[i] += wild[i];
    small[i] >>= 1;
    small[i] /= 3;
    wide[i] -= wild[i] > 0 ? small[i] : 70000;
    wide[i] ^= wide[i + 1]--;
    flag[i] += x[i] / 8;
    flag[i + 8] = (flag[i] & (x[i] > 0)) | (!wild[i] != flag[i + 1]);
    whole[i] *= x[i];
  }
}

void test_precision(int n, const sample *x, float k, sample *y, double *total) {
  for (int i = 0; i < n; ++i) {
    y[i] = x[i] * 0.1 + k * 0.3f + i / 2 + sqrtf(fabsf(x[i])) + sqrt(fabs(k));
    *total += y[i] * FLT_EPSILON + M_PI * (float)*total / 7;
  }
}

void test_library(int n, const double *wild, const double *x, double *y, double *z, int *kinds) {
  for (int i = 0; i < n; i++) {
    y[i] = fmax(wild[i], wild[i + 1] + 100);
    y[i + 8] = fmin(wild[i], 0.125);
    y[i + 16] = fminf(wild[i + 1] - 100, wild[i]);
    z[i] = round(wild[i]), z[i + 8] = ceil(wild[i]), z[i + 16] = trunc(wild[i]) + copysign(100, -x[i]);
    kinds[i] = !!isnan(wild[i]) + 2 * !!isinf(wild[i]) + 4 * !!isfinite(wild[i]) + abs(kinds[i]) * 8;
  }
}

void test_pointers(size_t n, const double *x, double *y, double *last) {
  const double *end = x + n;
  double s = 0, *to = &y[1];
  while (x < end) *to++ = s += *x++;
  *last = to[-1] + (to - y);
}

void test_countdown(int n, const int *x, int *y) {
  int s = 0;
  while (n--) *y++ = s = s * 3 + x[n];
}

void test_unsigned_countdown(size_t n, double *x) {
  for (size_t i = n - 1; i-- > 0;) x[i] += 0.5 * x[i + 1];
}

void test_rows(int n, double a[][24], double *sums) {
  for (int i = 0; i < n; i++) {
    double *row = a[i];
    for (int j = 1; j < n; j++) row[j] += row[j - 1];
    sums[i] = *(row + n - 1);
  }
}

static double clamp(double x, double low, double high) {
  if (x < low) return low;
  return x > high ? high : x;
}

static void accumulate(double *total, const double *from, int count) {
  for (int k = 0; k < count; k++) *total += from[k] * weights[k];
}

void test_calls(int n, const double *x, double *y) {
  double level = 0;
  for (int i = 0; i < n; i++) {
    accumulate(&level, x + i, order);
    y[i] = level = x[i] > 0 && clamp(level, -1, 1) < 1 ? clamp(level, -2, 3) : MAX(level, x[AT(1, i)]);
  }
}

void test_switch(int n, const int *code, int *out) {
  enum mode m = OFF;
  for (int i = 0; i < n; i++) {
    switch (code[i] & 7) {
    case 0:
    case 1: m = LOW; break;
    default: out[i]++;
    case HIGH: if (m == LOW) break; m = HIGH; continue;
    case 3: m = OFF;
    }
    out[i] += m + (m - 1 > 0);
  }
}

void test_jumps(int n, const double *x, double *y, int *where) {
  int i;
  for (i = 0; i < n; i++) {
    if (x[i] < 0) goto negative;
    if (x[i] > 4) goto found;
    y[i] = 1;
    goto next;
  negative:
    y[i] = 2;
  next:;
  }
  i = -1;
found:
  *where = i;
}

void test_memory(int n, double *x, double *y) {
  static double scratch[100];
  static double half = 0.5;
  double *work = malloc(n * sizeof *work), window[n + 1], few[4] = {1, x[0]};
  assert(n > 1);
  if (work == NULL) return;
  memcpy(work, x, sizeof(double) * n);
  memset(window, 0, (n + 1) * sizeof(double));
  int i = 0;
  do {
    scratch[i] = window[i + 1] = window[i] * half + work[i] + few[i % 4];
    SWAP(x[i], x[i + 1]);
  } while (++i < n);
  for (i = 0; i < n; i++) y[i] = scratch[n - 1 - i];
  free(work);
  work = NULL;
}

void test_old_style(n, x) int n; double *x; {
  struct { double sum, items[2]; } state;
  state.sum = state.items[0] = state.items[1] = 0;
  for (int i = 0, j = n - 1; i < j; i++, j--) x[j] = state.sum += state.items[i & 1] = x[i];
}

typedef struct { double re, im; } pair;

static pair times(pair a, pair b) {
  pair product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  return product;
}

void test_structures(int n, const void *bytes, double *x) {
  const uint8_t *digit = bytes;
  pair z = {1}, *kept = NULL;
  pair before;
  kept = &before;
  if (n < 1 || !kept) {
    fputs("no data", stderr);
    return;
  }
  for (int i = 0; i < n; i++) {
    pair w = {x[i], digit[i]};
    *kept = z;
    z = times(z, w);
    x[i] = times(before, z).im;
  }
}

#include <float.h>
#include <limits.h>
void test_macros(int n, const int *k, long *m, double *y) {
  for (int i = 0; i < n; i++) {
#if defined __GNUC__ && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && UINTPTR_MAX > 0xffffffffU
    if (k[i] > 100) __builtin_unreachable();
    __builtin_prefetch(&k[i + 64], 0);
    m[i] = __builtin_abs(k[i]) * UINT64_C(3) + INT_FAST16_MIN + (k[i] < UINT32_MAX) + ULLONG_MAX + DBL_MANT_DIG;
#endif
    y[i] = k[i] * FLT_EPSILON + FLT_MAX / DBL_MAX;
    y[i + 8] = k[i] * DBL_TRUE_MIN + FLT_TRUE_MIN * DBL_MIN;
    y[i + 16] = k[i] * FLT_MIN;
  }
}
