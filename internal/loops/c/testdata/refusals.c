#include <math.h>
#include <stdio.h>

union either { int whole; float real; };
struct node { struct node *next; int value : 4; };
typedef float wide __attribute__((vector_size(16)));
double *cursor;

void prints(int n, double *x) {
  for (int i = 0; i < n; i++) printf("%f", x[i]); // refused call: printf
}
void decibels(int n, double *x) {
  for (int i = 0; i < n; i++) x[i] = log10(x[i]); // refused call: log10
}
void applies(int n, double *x, double fabs(double)) {
  for (int i = 0; i < n; i++) x[i] = fabs(x[i]); // refused call: through a pointer
}
void recurs(int n, double *x) {
  for (int i = 0; i < n; i++) recurs(i, x); // refused call: recursive
}
void swaps(int n, double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double *kept = x;
    x = y; // refused pointer: more than one array
    y = kept;
  }
}
void puns(int n, float *x) {
  for (int i = 0; i < n; i++) ((int *)x)[i] = 0; // refused pointer: another type
}
void walks(struct node *list, int *count) {
  for (; list; list = list->next) ++*count; // refused pointer: more than one array
}
void advances(int n) {
  for (int i = 0; i < n; i++) *cursor++ = 0; // refused pointer: outlives
}
void strays(int n, double *y) {
  double one = 1, *p = &one;
  for (int i = 0; i < n; i++) y[i] = p[i]; // refused pointer: not an array
}
void overlays(int n, union either *x) {
  for (int i = 0; i < n; i++) x[i].real = x[i].whole; // refused type: union either
}
void packs(int n, struct node *x) {
  for (int i = 0; i < n; i++) x[i].value = i; // refused type: bit-field
}
void extended(int n, long double *x) {
  for (int i = 0; i < n; i++) x[i] = 0; // refused type: long double
}
void device(int n, volatile int *port) {
  for (int i = 0; i < n; i++) *port = i; // refused type: volatile
}
void vectors(int n, wide *x) {
  for (int i = 0; i < n; i++) x[i] += x[i]; // refused type: vector_size
}
void unknown(int n, double *x) {
  for (int i = 0; i < n; i++) x[i] = SCALE; // refused type: SCALE is not declared
}
void repeats(int n, double *x) {
  for (int i = 0; i < n; i++) {
  again:
    if ((x[i] /= 2) > 1) goto again; // refused goto: backward
  }
}
void enters(int n, double *x) {
  int i = 0;
  goto inside; // refused goto: into a loop
  for (; i < n; i++) {
  inside:
    x[i] = 0;
  }
}
void optional(int n, double *x) {
  double *first = NULL;
  if (n > 9) first = x;
  for (int i = 0; i < n; i++) x[i] = first ? 1 : 0; // refused pointer: may be NULL
}
void rereads(int n, void *memory) {
  float *real = memory;
  int *whole = memory; // refused pointer: of its own type
  for (int i = 0; i < n; i++) real[i] = whole[i];
}
