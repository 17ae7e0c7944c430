package loops_test

import (
	"testing"

	"github.com/scandetect/scandetect/internal/loops/c"
)

// A pointer has no length to check a computed subscript against, so one may remain only if it needs no check.
func TestComputedSubscriptOfPointer(t *testing.T) {
	for start, modelled := range map[string]bool{"0": true, "n": false} {
		text := "int argmax(const float *a, int n) { int m = " + start +
			"; for (int i = 1; i < n; i++) if (a[i] > a[m]) m = i; return m; }"
		functions, err := c.Read("argmax.c", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if o := functions[0].Translate(); (o.Model != nil) != modelled {
			t.Errorf("from m = %s, the refusal is %v", start, o.Refusal)
		}
	}
}
