// Package release says which releases of Go get vector code. Package archsimd changes from one to the next, so a build
// tag admits only those on which the operations have been run.
package release

import (
	"fmt"
	"go/build/constraint"
	"go/version"
	"slices"
	"strconv"
	"strings"
)

// These are variables only so that tests can treat a release as untested.
var (
	LastTested = "go1.27"
	Newest     = "go1.28" // the last whose spellings are known, which serve for any that is untested
)

// first holds the release in which archsimd came to each architecture.
var first = map[string]string{"amd64": "go1.26", "arm64": "go1.27"}

// Build is a release, such as go1.28, on an architecture.
type Build struct {
	Release, Arch string
	WithoutAVX512 bool // the operations were tried on a processor that lacks it, so it stays off
}

const withoutAVX512 = "/avx2"

// Tested returns the builds for an architecture that the project's own tests cover, oldest first.
func Tested(arch string) (builds []Build) {
	for b := (Build{Release: first[arch], Arch: arch}); b.Release != "" && b.IsTested(); b.Release = next(b.Release) {
		builds = append(builds, b)
	}
	return builds
}

func (b Build) String() string {
	if b.WithoutAVX512 {
		return b.Release + "/" + b.Arch + withoutAVX512
	}
	return b.Release + "/" + b.Arch
}

// HasVectors reports whether the release has archsimd for the architecture.
func (b Build) HasVectors() bool {
	return first[b.Arch] != "" && version.Compare(b.Release, first[b.Arch]) >= 0
}

// NeedsExperiment reports whether the release has vectors only with GOEXPERIMENT=simd.
func (b Build) NeedsExperiment() bool { return version.Compare(b.Release, "go1.28") < 0 }

// ParseBuilds reads a list of builds as they are printed, with spaces between.
func ParseBuilds(text string) (builds []Build) {
	for word := range strings.FieldsSeq(text) {
		word, isNarrow := strings.CutSuffix(word, withoutAVX512)
		release, arch, _ := strings.Cut(word, "/")
		if b := (Build{release, arch, isNarrow}); b.HasVectors() {
			builds = append(builds, b)
		}
	}
	return builds
}

// Join returns the untested builds among some, in order and each once.
func Join(builds []Build, more ...Build) []Build {
	all := slices.DeleteFunc(slices.Concat(builds, more), Build.IsTested)
	slices.SortFunc(all, func(a, b Build) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(all, Build.Is)
}

// Is reports whether two builds are of one release and architecture.
func (b Build) Is(other Build) bool { return b.Release == other.Release && b.Arch == other.Arch }

// IsTested reports whether the release is no later than the last that the project has run.
func (b Build) IsTested() bool { return version.Compare(b.Release, LastTested) <= 0 }

// Spelling returns the release whose names for the operations a build is given.
func (b Build) Spelling() string {
	if b.IsTested() {
		return b.Release
	}
	return Newest
}

// Suffix tells a build's files from others. It does not end in the architecture, which Go would take for a constraint.
func (b Build) Suffix() string { return "_" + b.Arch + strings.ReplaceAll(b.Release, ".", "") }

// Constraint returns the condition for vector code in a run of releases on one architecture.
func Constraint(builds ...Build) string {
	oldest, latest := builds[0], builds[len(builds)-1]
	experiment := "goexperiment.simd"
	if !latest.IsTested() {
		experiment = "(goexperiment.simd || goexperiment.simdstable)"
	}
	return fmt.Sprintf("%s && %s && %s && !%s && !purego", experiment, oldest.Arch, oldest.Release, next(latest.Release))
}

// BuildOf returns the oldest build of a condition that has one from Constraint among its terms.
func BuildOf(condition constraint.Expr) (b Build, has bool) {
	terms := strings.Fields(fmt.Sprint(condition))
	if !slices.Contains(terms, "!purego") {
		return b, false
	}
	for _, term := range terms {
		if first[term] != "" {
			b.Arch = term
		} else if version.Compare(term, b.Release) > 0 {
			b.Release = term
		}
	}
	return b, b.Arch != ""
}

func next(release string) string {
	minor, _ := strconv.Atoi(strings.TrimPrefix(release, "go1."))
	return "go1." + strconv.Itoa(minor+1)
}
