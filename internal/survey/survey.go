// Package survey finds the recurrences of Go packages, and ranks them by what there is to gain.
package survey

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/origin/stamp"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Entry is a function, or a loop of one that is refused, and its recurrences.
type Entry struct {
	Function *load.Function
	File     string
	Findings []detect.Finding
	Promise  float64 // roughly the speed-up to expect; 0 for none

	HasDropIn, NeedsRegroup bool
}

// Survey is what was found in some packages.
type Survey struct {
	Entries   []Entry // the most promising first
	Functions int     // that hold loops
	Refused   []loops.Outcome
}

// Package surveys a package, apart from its generated files. A generic function counts once.
func Package(pkg *golang.Package, options compiler.Options) *Survey {
	s := &Survey{}
	for _, syntax := range pkg.Files {
		if ast.IsGenerated(syntax) {
			continue
		}
		file := load.GoFile(pkg, syntax)
		for _, function := range load.FirstInstances(file.Functions) {
			s.Functions++
			if refusal := s.add(file, function, options); refusal != nil {
				s.Refused = append(s.Refused, loops.Outcome{Name: function.Name, Refusal: refusal})
				for _, part := range function.Parts() {
					s.add(file, part, options)
				}
			}
		}
	}
	s.sort()
	return s
}

func (s *Survey) add(file *load.File, function *load.Function, options compiler.Options) *loops.Refusal {
	outcome := function.Outcome()
	if outcome.Refusal != nil {
		return outcome.Refusal
	}
	result, err := compiler.Detect(outcome.Model.System, options)
	if err != nil {
		return &loops.Refusal{File: file.Path, Pos: outcome.Pos, Code: "size", Message: err.Error()}
	}
	if len(result.Findings) > 0 {
		gain := promise(outcome.Model, result.Findings)
		if function.IsPart {
			gain /= 2 // it has to be moved out first, and may be little of its function's time
		}
		s.Entries = append(s.Entries, Entry{function, file.Path, result.Findings, gain,
			function.Go.HasDropIn(), NeedsRegroup(outcome.Model.System, result.Findings)})
	}
	return nil
}

func (s *Survey) sort() {
	slices.SortStableFunc(s.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.toGain(), a.toGain()), strings.Compare(a.File, b.File))
	})
}

func (e Entry) toGain() float64 {
	if e.HasDropIn {
		return 0
	}
	return e.Promise
}

// gains are typical speed-ups over the plain Go loop. The longer a step's chain of operations, the more there is to gain.
var gains = map[string]float64{"affine": 5, "mobius": 5, "+": 3, "*": 4, "min": 3, "max": 3, "search": 1.5}

const otherGain, integerSumGain = 2.5, 2

// promise goes by the best scan, unless a sequential recurrence would still set the pace.
func promise(model *loops.Model, findings []detect.Finding) (gain float64) {
	held := false
	for _, f := range findings {
		switch {
		case f.Kind == detect.Sequential || f.Note != "":
			held = true
		case isCounter(model.System, f):
		case f.Exact && f.Operator == "+":
			gain = max(gain, integerSumGain)
		default:
			gain = max(gain, cmp.Or(gains[f.Operator], otherGain))
		}
	}
	if small, err := isSmall(model.System); small && err == nil {
		return 0
	} else if held || model.Searches {
		return min(gain, 1)
	}
	return gain
}

// isCounter reports whether a recurrence only counts its loop's turns: an integer sum that reads no other array.
func isCounter(sys *ir.System, f detect.Finding) bool {
	return f.Exact && f.Operator == "+" && !slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool {
		isData := func(read *ir.Expr) bool { return len(read.Args) > 0 && read.Name != v.Name }
		return slices.Contains(f.Variables, v.Source) && slices.ContainsFunc(ir.Reads(v.Values()...), isData)
	})
}

// isSmall reports whether a system has few points whatever its parameters.
func isSmall(sys *ir.System) (_ bool, err error) {
	defer poly.Catch(&err)
	const few = 128
	return !slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool {
		points := 1.0
		for _, index := range poly.Identity(len(v.Indices)) {
			lo, hi, hasLo, hasHi := sys.Allowed(v.Domain).Range(index)
			if points *= float64(hi) - float64(lo) + 1; !hasLo || !hasHi {
				return v.Role != ir.Input
			}
		}
		return points > few && v.Role != ir.Input
	}), nil
}

// NeedsRegroup reports whether any of a system's recurrences gains only if its reals are regrouped.
func NeedsRegroup(sys *ir.System, findings []detect.Finding) bool {
	return slices.ContainsFunc(findings, func(f detect.Finding) bool {
		if f.Reason != nil || f.Note != "" || f.Exact {
			return false
		}
		sideBySide, _ := hasManyCopies(sys, f) // past the limit on set operations, it has none
		return !sideBySide
	})
}

// hasManyCopies reports whether a recurrence is repeated, independently, often enough to fill the lanes of a vector.
func hasManyCopies(sys *ir.System, f detect.Finding) (_ bool, err error) {
	defer poly.Catch(&err)
	const lanes = 8
	for _, v := range sys.Variables {
		if !slices.Contains(f.Variables, v.Source) {
			continue
		}
		for k, index := range poly.Identity(len(v.Indices)) {
			isCarried := func(d []detect.Distance) bool { return len(d) != len(v.Indices) || d[k] != "0" }
			if slices.ContainsFunc(f.Directions, isCarried) || slices.Contains(f.SequentialIndices, v.Indices[k]) {
				continue
			}
			if lo, hi, hasLo, hasHi := sys.Allowed(v.Domain).Range(index); !hasLo || !hasHi || hi >= lo+lanes-1 {
				return true, nil
			}
		}
	}
	return false, nil
}

// WhyRegroup goes with advice that has that flag.
const WhyRegroup = "the gain needs --regroup, which lets reals differ by rounding"

// Advice says how to speed a function of a file up.
func Advice(path string, function *load.Function, regroup bool) string {
	name, _, _ := strings.Cut(function.Name, "[")
	advice := stamp.Command(path, name)
	if function.IsPart {
		advice = "move the loop into a function of its own, then: " + stamp.Command(path, "NAME")
	}
	if regroup {
		advice += " --regroup"
	}
	return advice
}
