package codegen

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
)

// build is a kind of build of the generated package. Each has one file of its own.
type build int

const (
	withoutSIMD build = iota
	onARM64
	onAMD64
)

var builds = [...]struct{ suffix, constraint string }{
	withoutSIMD: {"_portable", "!goexperiment.simd || !(amd64 || (arm64 && go1.27)) || go1.28"},
	onARM64:     {"_neon", "goexperiment.simd && arm64 && go1.27 && !go1.28"},
	onAMD64:     {"_simd", "goexperiment.simd && amd64 && !go1.28"},
}

// The back ends, numbered as in scan.BackEnd.
const (
	portable = iota
	neon
	avx2
	avx512
)

var backEnds = [...]struct {
	lir.Target
	label    string
	build    build
	narrower int // serves where it has nothing better
}{
	portable: {lir.Portable, "portable", withoutSIMD, portable},
	neon:     {lir.NEON, "NEON", onARM64, portable},
	avx2:     {lir.AVX2, "AVX2", onAMD64, portable},
	avx512:   {lir.AVX512, "AVX-512", onAMD64, avx2},
}

// omits reports whether a back end is to get no loops of its own.
func (o Options) omits(backEnd int) bool {
	return backEnd != portable && o.BackEnds != nil && !slices.Contains(o.BackEnds, strings.ToLower(backEnds[backEnd].Name))
}

func buildOf(target lir.Target) build {
	for _, backEnd := range backEnds {
		if backEnd.Target == target {
			return backEnd.build
		}
	}
	return withoutSIMD
}

// has reports whether a build holds the loops of a target. All hold the portable ones.
func (b build) has(target lir.Target) bool {
	return target == lir.Portable || buildOf(target) == b
}

// textFor returns where the loops of a target go.
func (g *generator) textFor(target lir.Target) *gotext.Writer {
	if target == lir.Portable {
		return &g.common
	}
	return &g.own[buildOf(target)]
}

// inEachBuild writes a method once for each kind of build.
func (g *generator) inEachBuild(doc, signature string, body func(*gotext.Writer, build)) {
	for b := range g.own {
		g.own[b].Func(doc, signature, func() { body(&g.own[b], build(b)) })
	}
}

// onEachBackEnd lists what describe says of each back end, the widest first.
func onEachBackEnd(describe func(backEnd int) string) string {
	var parts []string
	for k, backEnd := range slices.Backward(backEnds[:]) {
		parts = append(parts, backEnd.label+": "+describe(k))
	}
	return strings.Join(parts, "; ")
}
