package codegen

// The files of a function: one for every build, and one for each build that has vector loops of its own.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/release"
)

// edition is the text of one file.
type edition struct {
	gotext.Writer
	suffix, constraint string
	arch               string // whose vector loops it holds; none for the file that every build has
	release            string // whose spellings it has, unless it serves all that are tested
}

// newEditions returns the common one first.
func newEditions(tried []release.Build) []*edition {
	editions := []*edition{{}}
	for _, e := range []*edition{{suffix: "_simd", arch: "amd64"}, {suffix: "_neon", arch: "arm64"}} {
		if tested := release.Tested(e.arch); tested != nil {
			e.constraint, editions = release.Constraint(tested...), append(editions, e)
		}
	}
	for _, b := range tried {
		editions = append(editions, &edition{suffix: b.Suffix(), constraint: release.Constraint(b), arch: b.Arch, release: b.Spelling()})
	}
	return editions
}

// holds reports whether the loops of a target go in this file.
func (e *edition) holds(target lir.Target) bool { return e.arch == target.Arch() }

// reaches reports whether its builds have them.
func (e *edition) reaches(target lir.Target) bool { return target == lir.Portable || e.holds(target) }

// inBuild comes between a frame and the name of a method that inEachBuild has written, in a call.
const inBuild = "inBuild()."

// inEachBuild writes a method of the frame for portable code, and hides it with another in each build that has one of
// the targets. Go chooses by the depth of embedding, so the other builds need no file.
func (f *function) inEachBuild(doc, signature string, targets []lir.Target, body func(*edition)) {
	wrapper, common := f.frame.wrapper, f.g.common()
	if wrapper == "" {
		wrapper = f.global("Build")
		f.frame.wrapper = wrapper
		common.Line()
		common.Comment(wrapper + " lets a build with vectors hide some of the frame's methods with its own.")
		common.Line("type ", wrapper, " struct{ *", f.frame.name, " }")
		common.Line()
		common.Line("func ", f.frame.method("inBuild() "+wrapper), " { return ", wrapper, "{f} }")
	}
	common.Func(doc, f.frame.method(signature), func() { body(f.g.editions[0]) })
	for _, e := range f.g.editions[1:] {
		if slices.ContainsFunc(targets, e.holds) {
			e.Func(doc, "(f "+wrapper+") "+signature, func() { body(e) })
		}
	}
}
