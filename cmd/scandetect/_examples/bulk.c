// A C loop that carries two values, of which a minimum cut leaves one.
// It is figure 4 of Kawabata, Taniguchi and Tsuda (2001).
//   scandetect bulk.c
//   scandetect detect bulk.c
//   scandetect detect bulk.c --disable cut
void bulk(int n, double *a, double *b, double *c, double *d,
          const double *x, const double *y, const double *z, const double *w) {
  for (int i = 1; i < n; i++) {
    a[i] = x[i] * c[i - 1];
    b[i] = a[i] + d[i - 1];
    c[i] = b[i] * y[i] + z[i];
    d[i] = c[i] * w[i];
  }
}
