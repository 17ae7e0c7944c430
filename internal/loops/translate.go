package loops

// Translation has four stages. The walk runs the function once on symbols: it turns each assignment into an equation
// over the iterations that reach it, and records each access to an array. Shaping gives the arrays their boxes.
// Dataflow finds the store that each load sees. Tidying then leaves the equations that a person would have written.

import (
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// The limits on a function. Past one it is refused.
const (
	maxDepth    = 8      // loops within one another
	maxWork     = 60_000 // statements walked and questions asked of sets
	maxBranches = 64     // cases of one equation
)

// The codes of a Refusal, which docs/loops.md explains.
const (
	codeUnbounded  = "unbounded-loop"
	codeScatter    = "computed-store"
	codeGather     = "computed-load"
	codeLength     = "computed-length"
	codeFlat       = "flat-subscript"
	codeOutOfRange = "out-of-range"
	codeFails      = "fails-on-data"
	codeOverflow   = "index-overflow"
	codeNoEffect   = "no-effect"
	codeTooComplex = "too-complex"
)

// translator is the state of one translation.
type translator struct {
	function *Function
	found    records

	scalars []*scalar // in order of declaration
	byKey   map[string]*scalar
	arrays  map[string]*array
	sizes   map[string]bool // the scalars that bounds and subscripts are made from

	now       *state // nil where control cannot reach
	exits     []exit // the jumps that have not landed yet
	enclosing []Statement
	nest      []*level
	pos       ir.Pos
	forced    bool              // the expression at hand is of no use unless it is affine
	trusted   map[string]bool   // the parameters that were taken not to overflow
	consulted map[*ir.Expr]bool // the values of scalars that have been read
	limit     int64             // on every parameter, once the walk is over
	work      int
}

// records is what the walk has found so far. A trial walk is undone by restoring a copy.
type records struct {
	context       poly.Set // the values of the parameters that are still allowed
	parameters    []Parameter
	equations     []*equation
	accesses      []*access
	requirements  []requirement
	obligations   []obligation
	preconditions []Precondition
	productLimit  int64 // if not 0, the greatest flat subscript that the source's integers can hold
	passes        []pass
	made          []poly.Set // the box of each array that is allocated
}

// Translate models a function, or says why it cannot.
func Translate(f *Function) (model *Model, refusal *Refusal) {
	t := &translator{function: f, pos: f.Pos, sizes: findSizes(f), trusted: map[string]bool{},
		consulted: map[*ir.Expr]bool{}}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Refusal:
			refusal = cause
		case *poly.LimitError:
			refusal = &Refusal{f.File, t.pos, codeTooComplex, cause.Reason}
		default:
			panic(cause)
		}
	}()
	t.enter()
	t.leave()
	t.shapeArrays()
	t.dropIdleCases()
	t.limitParameters()
	t.connect()
	model = t.model(t.tidy())
	model.assumeTrueExtents()
	return model, nil
}

// refuse ends the translation at the present position.
func (t *translator) refuse(code, message string) {
	panic(&Refusal{t.function.File, t.pos, code, message})
}

func (t *translator) spend() {
	if t.work++; t.work > maxWork {
		t.refuse(codeTooComplex, "the function is too large to analyse")
	}
}

// allowed returns the part of a set that exists for allowed values of the parameters.
func (t *translator) allowed(set poly.Set) poly.Set {
	return set.Intersect(t.found.context.Extend(set.Dims()))
}

func (t *translator) isEmpty(set poly.Set) bool {
	t.spend()
	return t.allowed(set).IsEmpty()
}

func (t *translator) covers(outer, inner poly.Set) bool {
	t.spend()
	return inner.SubsetOf(outer) || t.allowed(inner).SubsetOf(outer)
}

// plain returns a set in few words, which is the same for allowed values of the parameters.
func (t *translator) plain(set poly.Set) poly.Set {
	t.spend()
	return set.Simplify().Gist(t.found.context.Extend(set.Dims()))
}
