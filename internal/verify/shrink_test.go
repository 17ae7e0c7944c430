package verify

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/driver"
)

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	x := make([]float64, 5000)
	for k := range x {
		x[k] = float64(k)
	}
	wrong := errors.New("wrong")
	failure := shrink(arguments(t, "y[i] = x[i];", x...), wrong, func(args *driver.Arguments) error {
		x := args.Inputs["x"]
		for k := 3; k < x.Len(); k++ {
			if x.At(k-3).Real() == 3000 && x.At(k).Real() == 3003 {
				return wrong
			}
		}
		return nil
	})
	inputs, _ := failure.Spelling()
	got := []string{failure.Error(), strings.Join(strings.Fields(inputs), "")}
	if diff := cmp.Diff([]string{"with n=4: wrong", `{"x":[3000,0,0,3003]}`}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
