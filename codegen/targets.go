package codegen

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/internal/gotext"
)

// build is a kind of build of the generated package. One with vector loops of its own has a file for them.
type build int

const (
	withoutSIMD build = iota
	onARM64
	onAMD64
)

var builds = [...]struct{ suffix, arch string }{onARM64: {"_neon", "arm64"}, onAMD64: {"_simd", "amd64"}}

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

// inBuild comes between a frame and the name of a method that inEachBuild has written, in a call.
const inBuild = "inBuild()."

// inEachBuild writes a method of the frame for portable code, and hides it with another in each build that has one of
// the targets. Go chooses by the depth of embedding, so the other builds need no file.
func (g *generator) inEachBuild(doc, signature string, targets []lir.Target, body func(*gotext.Writer, build)) {
	wrapper := g.frame.name + "InBuild"
	if !g.frame.wrapped {
		g.frame.wrapped = true
		g.common.Line()
		g.common.Comment(wrapper + " lets a build with vectors hide some of the frame's methods with its own.")
		g.common.Line("type ", wrapper, " struct{ *", g.frame.name, " }")
		g.common.Line()
		g.common.Line("func ", g.frame.method("inBuild() "+wrapper), " { return ", wrapper, "{f} }")
	}
	g.common.Func(doc, signature, func() { body(&g.common, withoutSIMD) })
	signature = "(f " + wrapper + ") " + strings.TrimPrefix(signature, g.frame.method(""))
	for _, b := range []build{onARM64, onAMD64} {
		if slices.ContainsFunc(targets, func(target lir.Target) bool { return buildOf(target) == b }) {
			g.own[b].Func(doc, signature, func() { body(&g.own[b], b) })
		}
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
