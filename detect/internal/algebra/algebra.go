// Package algebra holds the families of functions that are closed under composition, one in each file, and finds the
// one that a step belongs to.
package algebra

import (
	"slices"
	"sync"

	"github.com/scandetect/scandetect/lang/ir"
)

// An Algebra tries to express a step in a family of functions that is closed under composition. It returns the Fit,
// or else the Obstacle that it met, which may be nil if the step is plainly not its kind.
type Algebra func(*Step) (*Fit, *Obstacle)

// algebras is tried in order, simplest first.
var algebras = struct {
	sync.Mutex
	table []Algebra
}{table: []Algebra{
	fitLogic,
	fitSearch,
	fitExtremum,
	fitSum,
	fitProduct,
	fitAffine,
	fitTropical,
	fitClamp,
	fitMobius,
	fitFlag,
	fitModular,
	fitFinite,
	fitBitwise,
	fitBoolean,
	fitBottleneck,
	fitLogSumExp,
}}

// Register adds an algebra, to be tried after those already known.
func Register(algebra Algebra) {
	algebras.Lock()
	defer algebras.Unlock()
	algebras.table = append(algebras.table, algebra)
}

// Fit is a step expressed in an algebra.
type Fit struct {
	Operator           string // the name that reports give it
	Summary, Unordered *ir.Summary

	// Selects says that the step compares its state only to spell minima and maxima, so that rounding decides nothing.
	Selects bool

	// Contracts says that the step never enlarges an error in its state, though its slope may not show that.
	Contracts bool

	// Scan is optional. Without it, the step prints as a Scan over the state and the Summary side by side.
	Scan *ScanForm
}

// ScanForm is a step as a Scan over tuples: the state after a point is Result of Combine of Init and Data.
type ScanForm struct {
	Name    string     // of the operator; a declared one is renamed if that is taken
	Builtin bool       // the language knows Name, so no op is declared
	Combine []*ir.Expr // over Earlier and Later
	Data    []*ir.Expr // over data
	Init    []*ir.Expr // the tuple that holds a state, over State
	Result  []*ir.Expr // the state that a tuple holds, over Earlier
}

// Find tries each algebra. If none fits, it returns the most telling obstacle: one with its own code, or else the
// outermost, since that algebra understood the most.
func Find(step *Step) (*Fit, *Obstacle) {
	algebras.Lock()
	table := append([]Algebra{fitAbsorbing}, algebras.table...) // it asks the others in its turn
	algebras.Unlock()

	step = step.withConstants()
	var obstacles []*Obstacle
	for _, algebra := range table {
		found, obstacle := algebra(step)
		if found != nil {
			obstacle = step.misplacedFault(found.Summary)
		}
		switch {
		case obstacle == nil && found != nil:
			return found, nil
		case obstacle == nil:
		case obstacle.Code == Cancellation:
			return nil, obstacle
		default:
			obstacles = append(obstacles, obstacle)
		}
	}
	if len(obstacles) == 0 {
		return nil, &Obstacle{Term: step.Next[0]}
	}
	if k := slices.IndexFunc(obstacles, func(o *Obstacle) bool { return o.Code != "" }); k >= 0 {
		return nil, obstacles[k]
	}
	nodes := ir.Nodes(step.Next...)
	return nil, slices.MaxFunc(obstacles, func(a, b *Obstacle) int {
		return slices.Index(nodes, a.Term) - slices.Index(nodes, b.Term)
	})
}
