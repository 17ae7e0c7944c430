package plan

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/lir"
)

// The back ends, numbered as in scan.BackEnd.
const (
	portable = iota
	neon
	avx2
	avx512
)

// BackEnds lists them.
var BackEnds = [...]struct {
	lir.Target
	label    string
	narrower int // serves where it has nothing better
}{
	portable: {lir.Portable, "portable", portable},
	neon:     {lir.NEON, "NEON", portable},
	avx2:     {lir.AVX2, "AVX2", portable},
	avx512:   {lir.AVX512, "AVX-512", avx2},
}

// onEachBackEnd lists what describe says of each back end, the widest first.
func onEachBackEnd(describe func(backEnd int) string) string {
	var parts []string
	for k, backEnd := range slices.Backward(BackEnds[:]) {
		parts = append(parts, backEnd.label+": "+describe(k))
	}
	return strings.Join(parts, "; ")
}
