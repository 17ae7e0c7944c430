// #: finds total scan operator=+ exact=true
unsigned offsets(int n, unsigned count[n]) {
  unsigned total = 0;
  for (int i = 0; i < n; i++) {
    unsigned here = count[i];
    count[i] = total;
    total += here;
  }
  return total;
}
