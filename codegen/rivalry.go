package codegen

// Checks on regrouped reals can cost more than regrouping saves: in portable code, under a light step, and where the
// rows of a nest can run side by side as written. This file finds those calls, which then make no attempt.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// rivalry holds the estimates of a checked attempt, and of the same system as written.
type rivalry struct{ attempt, written Estimate }

// rivalryOf prices a variant's first attempt and its last resort. It returns nil if the attempt is to be made anyway.
func (g *generator) rivalryOf(v Variant) *rivalry {
	if len(v.Attempts) == 0 || !v.Attempts[0].Checked || g.AlwaysVectorise || g.Tuning.Method != "" ||
		!samePoints(v.Attempts[0].Schedule.System, v.Schedule.System) {
		return nil
	}
	r := &rivalry{g.estimateOf(v.Attempts[0].Schedule), g.estimateOf(v.Schedule)}
	if r.attempt.Depth != r.written.Depth {
		return nil
	}
	return r
}

// samePoints reports whether an attempt has every variable of the system as written, so that it shares no ranges.
func samePoints(attempt, written *ir.System) bool {
	variables := attempt.ByName()
	return !slices.ContainsFunc(written.Variables, func(v *ir.Variable) bool {
		return variables[v.Name] == nil || variables[v.Name].Domain.Dims() != v.Domain.Dims()
	})
}

func (g *generator) estimateOf(s *schedule.Schedule) Estimate {
	trial := newGenerator(g.Options)
	trial.Weigh = false
	trial.writeSchedule(s, g.Function)
	return trial.estimates[0]
}

// loses reports whether the attempt is the slower on a back end: where there are rows enough for gangs, and where not.
func (r *rivalry) loses(backEnd int) (inGangs, alone bool) {
	attempt, written := r.attempt.BackEnds[backEnd], r.written.BackEnds[backEnd]
	inGangs = attempt.Cycles > written.Cycles
	return inGangs, inGangs && (attempt.alone > written.alone || r.written.rows == nil)
}

func (r *rivalry) alwaysLoses() bool {
	for backEnd := range backEnds {
		if _, alone := r.loses(backEnd); !alone {
			return false
		}
	}
	return true
}

// lost returns the test for the calls that are quicker as written, or "". It sees only sizes and the back end, so a
// call gives the same bits on any number of threads.
func (r *rivalry) lost(params gotext.Indices) string {
	if r == nil {
		return ""
	}
	var tests, ganged []string
	for backEnd, b := range backEnds {
		if inGangs, alone := r.loses(backEnd); alone {
			tests = append(tests, "scan.Active == scan."+b.Name)
		} else if inGangs {
			ganged = append(ganged, "scan.Active == scan."+b.Name)
		}
	}
	if len(ganged) > 0 {
		lo, hi := params.Span(*r.written.rows)
		enough := span{lo, hi}.length() + " >= " + gotext.Int(r.written.gang)
		if len(tests)+len(ganged) < len(backEnds) {
			enough = both(strings.Join(ganged, " || "), enough)
		}
		tests = append(tests, enough)
	}
	return strings.Join(tests, " || ")
}
