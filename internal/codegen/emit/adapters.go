package emit

// The tested releases share their kernels. An operation that they spell differently goes through a function of package
// vec, which is written for each of them from the table of spellings.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/lir"
)

type adapter struct {
	name, operand, result string
	immediates            int
}

var adapters = map[lir.Op]adapter{
	lir.Halves:  {"Halves", "Int32x8", "Int32x8", 2},
	lir.Pick32:  {"Pick32", "Float32x8", "Float32x8", 4},
	lir.Align:   {"Align", "Uint8x32", "Uint8x32", 1},
	lir.MulEven: {"MulEven", "Uint32x8", "Uint64x4", 0},
}

func (a adapter) marks() []string { return []string{"#0", "#1", "#2", "#3"}[:a.immediates] }

func (a adapter) call() string {
	return "vec." + a.name + "(" + strings.Join(append([]string{"@0", "@1"}, a.marks()...), ", ") + ")"
}

// Adapters returns the declarations of those functions for a release, on amd64.
func Adapters(release string) string {
	var text strings.Builder
	for _, op := range slices.Sorted(maps.Keys(adapters)) {
		a, immediates := adapters[op], ""
		if a.immediates > 0 {
			immediates = ", " + strings.Join(a.marks(), ", ") + " uint8"
		}
		fmt.Fprintf(&text, "\nfunc %s(@0, @1 archsimd.%s%s) archsimd.%s {\n\treturn %s\n}\n",
			a.name, a.operand, immediates, a.result, spellings[op].on(lir.AVX2, release))
	}
	return strings.NewReplacer("@0", "x", "@1", "y", "#0", "a", "#1", "b", "#2", "c", "#3", "d").Replace(text.String())
}

// Table returns a text that changes whenever a spelling does.
func Table() string { return fmt.Sprint(spellings) }
