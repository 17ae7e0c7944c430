// #: func horner
// #: finds value reduction operator=affine
static void clear(int n, double *p) {
  while (n--) *p++ = 0;
}

double horner(int degree, const double *coefficient, double x) {
  double value = coefficient[degree];
  for (int k = degree - 1; k >= 0; k--) value = value * x + coefficient[k];
  return value;
}
