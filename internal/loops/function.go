// Package loops turns imperative loop code into a system of equations, by exact array dataflow.
//
// A front end builds a [Function], the one form that all languages share, and [Translate] makes a [Model] of it or
// gives a [Refusal]. docs/loops.md says what can be modelled.
package loops

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// Function is a structured program over scalars and arrays, no two of which share storage.
//
// Its expressions have no effects. They are made of [Variable.Read], [Variable.Length], constants and operations, and
// never hold an ir.Index: a loop counter is an integer scalar like any other.
type Function struct {
	Name      string
	File      string
	Pos       ir.Pos
	Variables []*Variable // added by Declare; the arguments and results stand in the source's order
	Body      []Statement

	// StandsIn asks for a model whose code takes the function's place. It has an input for every array that the source
	// indexes, even to no effect. It leaves out the calls whose scalar arguments skip all loops, as `if k == 0 { return }`.
	StandsIn bool

	uses map[string]int // how many variables have each source name
}

// Kind says how a variable meets the caller.
type Kind uint8

// The kinds. A Local or a Result starts as zero.
const (
	Local     Kind = iota
	Value          // an argument whose changes the caller does not see
	Reference      // an argument whose final value the caller sees
	Result
)

// Variable is a scalar or an array in storage.
type Variable struct {
	Name   string // as in the source; empty for a temporary. The parts of a complex z are z.1 and z.2.
	Kind   Kind
	Type   ir.Type
	Bounds []Bound // one for each subscript, in the source's order
	Pos    ir.Pos

	key string // unique in the function; the name in its reads
}

// Bound is the range of one subscript. Its ends are inclusive, and are evaluated on entry to the function. One that
// is nil is inferred from the accesses, as the upper end of a C pointer must be.
type Bound struct {
	Lower, Upper *ir.Expr

	// Sized stands in place of both ends: the subscript runs from 0 to below [Variable.Length], which the caller
	// gives for an argument, and which is otherwise 0 until an Allocate or Append.
	Sized bool
}

// Declare adds a variable to f. Several may have one name, as in nested scopes.
func (f *Function) Declare(v Variable) *Variable {
	if f.uses == nil {
		f.uses = map[string]int{}
	}
	f.uses[v.Name]++
	v.key = fmt.Sprintf("%s#%d", v.Name, f.uses[v.Name])
	f.Variables = append(f.Variables, &v)
	return &v
}

// Read returns the value of a scalar, or of an element at subscripts of any integer type.
func (v *Variable) Read(subscripts ...*ir.Expr) *ir.Expr {
	return ir.Lookup(v.key, v.Type, subscripts...)
}

// Length returns the present length of a Sized dimension, counted from 0, as an int.
func (v *Variable) Length(dimension int) *ir.Expr {
	return ir.Lookup(v.key+strings.Repeat("#", dimension+1), ir.Int)
}

// IsArgument reports whether the caller gives v its first value.
func (v *Variable) IsArgument() bool { return v.Kind == Value || v.Kind == Reference }

// Statement is a pointer to one of the types that follow.
type Statement interface{ position() ir.Pos }

// Assign stores a value, of the target's type, in a scalar or an element.
type Assign struct {
	Pos        ir.Pos
	Target     *Variable
	Subscripts []*ir.Expr
	Value      *ir.Expr
	Label      string // optional: the name of the statement's equation, as papers write (v1)
}

// Allocate gives a Local or Result array, whose dimensions are all Sized, new storage that holds zeros.
type Allocate struct {
	Pos     ir.Pos
	Target  *Variable
	Lengths []*ir.Expr
}

// Append adds an element to the end of a Local or Result array of one Sized dimension.
type Append struct {
	Pos    ir.Pos
	Target *Variable
	Value  *ir.Expr
}

// If runs one of two lists of statements.
type If struct {
	Pos        ir.Pos
	Condition  *ir.Expr
	Then, Else []Statement
}

// Loop runs Body and then Post for as long as Condition holds, or for ever if that is nil. It is the only loop:
// Translate finds the counter, whose name becomes that of the index.
type Loop struct {
	Pos        ir.Pos
	Label      string
	Condition  *ir.Expr
	Body, Post []Statement
}

// Block is statements that a Break can leave: a switch, an inlined call, or what a forward goto skips.
type Block struct {
	Pos   ir.Pos
	Label string
	Body  []Statement
}

// Break leaves the innermost Loop or Block that has the label or, with none, the innermost Loop.
type Break struct {
	Pos   ir.Pos
	Label string
}

// Continue goes on to the Post of the innermost Loop that has the label or, with none, of the innermost Loop.
type Continue struct {
	Pos   ir.Pos
	Label string
}

// Return leaves the function, whose results have been assigned.
type Return struct{ Pos ir.Pos }

// Require says that where Condition is false the source panics, or does something else that is not modelled. The
// model then assumes arguments for which that cannot happen. Subscripts within Bounds need no Require.
type Require struct {
	Pos       ir.Pos
	Condition *ir.Expr
	Otherwise string // what the source would do, to follow "the function": "panics", "returns an error"
}

func (s *Assign) position() ir.Pos   { return s.Pos }
func (s *Allocate) position() ir.Pos { return s.Pos }
func (s *Append) position() ir.Pos   { return s.Pos }
func (s *If) position() ir.Pos       { return s.Pos }
func (s *Loop) position() ir.Pos     { return s.Pos }
func (s *Block) position() ir.Pos    { return s.Pos }
func (s *Break) position() ir.Pos    { return s.Pos }
func (s *Continue) position() ir.Pos { return s.Pos }
func (s *Return) position() ir.Pos   { return s.Pos }
func (s *Require) position() ir.Pos  { return s.Pos }
