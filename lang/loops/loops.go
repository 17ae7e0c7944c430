// Package loops turns imperative loop code into a system of equations, by exact array dataflow.
//
// A front end builds a Function, and Translate makes a Model of it. docs/loops.md says what can be modelled.
package loops

import (
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

type (
	// Function is a structured program over scalars and arrays, no two of which share storage. It has a Name and a
	// Body, and Declare adds a variable to it. Its expressions are made of reads, lengths, constants and operations.
	Function = loops.Function

	// Variable is a scalar or an array, with a Name, a Kind, a Type and Bounds. Read and Length give expressions.
	Variable = loops.Variable

	// Bound is the range of one subscript: from Lower to Upper inclusive or, if it is Sized, from 0 to below a length.
	Bound = loops.Bound

	// Statement is an *Assign, an *If or a *Loop.
	Statement = loops.Statement

	// Assign stores a Value in its Target, at some Subscripts if that is an array.
	Assign = loops.Assign

	// If runs Then where its Condition holds, and otherwise Else.
	If = loops.If

	// Loop runs Body and then Post for as long as its Condition holds. Translate finds the counter.
	Loop = loops.Loop
)

// The kinds of variable. A Local or a Result starts as zero.
const (
	Local     = loops.Local
	Value     = loops.Value     // an argument whose changes the caller does not see
	Reference = loops.Reference // an argument whose final value the caller sees
	Result    = loops.Result
)

// Model is a Function as a System. docs/loops.md says when the two compute the same.
type Model struct {
	System   *ir.System
	Assumed  poly.Set  // of the parameters
	Bindings []Binding // one for each argument and result, in the order in which they were declared
}

// Binding holds the variables of the System for an argument or a result. There is no Input if it is a parameter or its
// first value is never used, and no Output if it is never written.
type Binding struct{ Input, Output *ir.Variable }

// Translate models a function, or says why it cannot.
func Translate(f *Function) (*Model, error) {
	model, refusal := loops.Translate(f)
	if refusal != nil {
		return nil, refusal
	}
	var bindings []Binding
	for _, b := range model.Bindings {
		bindings = append(bindings, Binding{b.Input, b.Output})
	}
	return &Model{model.System, model.Assumed, bindings}, nil
}
