package plan

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Rivalry says where a checked attempt is slower than the same system as written. Checks on regrouped reals can cost
// more than regrouping saves: in portable code, under a light step, and where the rows of a nest can run side by side.
//
// It sees only sizes and the back end, so a call gives the same bits on any number of threads.
type Rivalry struct {
	// The back ends, as in scan.BackEnd, on which it loses: always, and only if Rows has at least Gang values.
	Always, InGangs []string
	Rows            poly.Interval
	Gang            int
}

// Rival compares an attempt with the system as written. It returns nil if their estimates cannot be compared.
func Rival(attempt, written *Function) *Rivalry {
	if attempt.Estimate.Depth != written.Estimate.Depth || !samePoints(attempt.Schedule.System, written.Schedule.System) {
		return nil
	}
	r := &Rivalry{Gang: written.Estimate.gang}
	for backEnd, ours := range attempt.Estimate.BackEnds {
		switch theirs := written.Estimate.BackEnds[backEnd]; {
		case ours.Cycles <= theirs.Cycles:
		case ours.alone > theirs.alone || written.Estimate.rows == nil:
			r.Always = append(r.Always, ours.Name)
		default:
			r.InGangs, r.Rows = append(r.InGangs, ours.Name), *written.Estimate.rows
		}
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
