package loops

import (
	"fmt"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Model is a Function as a System. The two compute the same whenever
//   - each parameter is defined, and together they lie in Assumed;
//   - the Preconditions hold;
//   - each array holds the box of its Binding, and no array that is written overlaps another;
//   - the System meets no run-time error, which it does exactly if the source divides an integer by zero, shifts by a
//     negative count or has a computed subscript out of range.
type Model struct {
	Function *Function
	System   *ir.System

	Parameters []Parameter // those of the System, and any that only the assumptions mention
	Assumed    poly.Set    // of no dimensions, over Parameters; it implies System.Context

	// Preconditions are over the parameters, as ir.Index, and the scalar arguments, as reads of [Variable.Name].
	Preconditions []Precondition

	Bindings []Binding // one for each argument and result, in the order of Function.Variables

	// Searches says that the source can leave a loop early on a condition on data, where the System runs to the end.
	Searches bool

	passes       []pass
	arrays, made []poly.Set
}

// Parameter says where a parameter's value comes from: an integer argument, the length of an array, or a formula.
type Parameter struct {
	Name      string
	Argument  *Variable // a scalar, or an array whose length this is; nil for a formula
	Dimension int       // of that length

	// Formula is an int, over earlier parameters and scalar arguments as a Precondition is. It cannot fault if
	// Defined, a bool of the same kind, is true.
	Formula, Defined *ir.Expr
}

// Precondition is a condition without which the source does what the model does not.
type Precondition struct {
	Pos       ir.Pos
	Condition *ir.Expr
	Otherwise string // as in Require
}

// Binding ties an argument or result to the variables of the System. An argument that is a parameter, or whose first
// value is never used, has no Input, and one that is never written has no Output.
//
// The Input and Output of an array have one domain, a box that starts at the array's first element. An argument may
// be longer than the box along a dimension that is Sized or has no upper bound; the rest is neither read nor written.
// A Result has exactly the box's size.
type Binding struct {
	Variable      *Variable
	Input, Output *ir.Variable

	Flat     bool // the source has one subscript, such as i*m + j, which runs through the box in row-major order
	OnlyKept bool // the Input serves only to give the Output the elements that the source leaves untouched
	Sparse   bool // data decides whether some element of the array is assigned
}

// Refusal says where and why code cannot be modelled.
type Refusal struct {
	File    string
	Pos     ir.Pos
	Code    string // a stable name for the kind of reason, which docs/loops.md lists
	Message string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", r.File, r.Pos.Line, r.Pos.Column, r.Message)
}

// Outcome is what a front end makes of one function that holds loops: a Model or a Refusal.
type Outcome struct {
	Name    string
	Pos     ir.Pos
	Model   *Model
	Refusal *Refusal
	Notes   []string // for the user, such as that a line was skipped
}
