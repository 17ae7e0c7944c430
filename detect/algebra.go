package detect

import "github.com/scandetect/scandetect/detect/internal/algebra"

// This file is what an algebra outside this module sees of package algebra.

type (
	// An Algebra tries to express a step in a family of functions that is closed under composition. It returns the Fit,
	// or else the Obstacle that it met, which may be nil if the step is plainly not its kind.
	Algebra = algebra.Algebra

	// Step is what an algebra is asked about. Next is the state after a point, over data and the slots in State.
	// DependsOnState tells data from the rest.
	Step = algebra.Step

	// Fit is a step expressed in an algebra: the Summary, and the name of its Operator in reports.
	Fit = algebra.Fit

	// ScanForm says how a Fit prints as a Scan.
	ScanForm = algebra.ScanForm

	// Obstacle holds the Term of a step that lies outside an algebra.
	Obstacle = algebra.Obstacle

	// Code is the stable name of a reason for staying sequential. docs/detection.md gives an example of each.
	Code = algebra.Code

	// A Family is a set of functions of the state, each held as an F. Given those for Data, State, Choose and Operate,
	// Evaluate returns a step as members of the family.
	Family[F any] = algebra.Family[F]
)

// PassDisabled is the Code of a recurrence that needs a pass which is off.
const PassDisabled = algebra.PassDisabled

// Register adds an algebra, to be tried after those already known.
func Register(a Algebra) { algebra.Register(a) }
