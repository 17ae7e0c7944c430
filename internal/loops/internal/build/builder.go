// Package build holds what the C and Fortran front ends share: it gathers the statements of a [loops.Function], turns
// forward jumps into blocks, and spells the functions of their libraries.
package build

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// The codes of the refusals that a front end makes.
const (
	Syntax    = "syntax"
	Statement = "statement"
	Type      = "type"
	Call      = "call"
	Pointer   = "pointer"
	Goto      = "goto"
	Limit     = "limit"
)

// The limits on one function, with all that is inlined into it.
const (
	MaxSteps = 200_000 // statements and operations
	MaxDepth = 2000    // of statements, operations and calls within each other
)

// MaxTable is the most elements that a constant array outside the loops may have and not be an argument.
const MaxTable = 32

// Builder gathers one function. Its methods give up by a panic, which Translate turns into a refusal.
type Builder struct {
	Function *loops.Function
	IsPart   bool   // it is one loop of a larger function
	Pos      ir.Pos // of the statement at hand

	open         []*[]loops.Statement // the lists being filled, the innermost last
	entry        []loops.Statement
	jumps        []*jump
	labels       map[string]bool // those that were passed
	written      map[*loops.Variable]bool
	saved        []saved
	steps, depth int
}

// Translate models the function that lower builds.
func Translate(f loops.Function, isPart bool, lower func(*Builder)) loops.Outcome {
	outcome := loops.Outcome{Name: f.Name, Pos: f.Pos}
	b, refusal := Lower(f, isPart, lower)
	if outcome.Refusal = refusal; refusal != nil {
		return outcome
	}
	outcome.Model, outcome.Refusal = loops.Translate(b.Function)
	if outcome.Model != nil && b.exposeState(outcome.Model) {
		outcome.Model, outcome.Refusal = loops.Translate(b.Function)
	}
	return outcome
}

// Lower builds a function from its heading, without translating it.
func Lower(heading loops.Function, isPart bool, lower func(*Builder)) (*Builder, *loops.Refusal) {
	b := &Builder{Function: &heading, IsPart: isPart, Pos: heading.Pos,
		labels: map[string]bool{}, written: map[*loops.Variable]bool{}}
	b.open = []*[]loops.Statement{&heading.Body}
	return b, b.Try(func() {
		lower(b)
		b.finishJumps()
		b.fixConstants()
		heading.Body = append(b.entry, heading.Body...)
		// Variables are declared as they are met, but the arguments must stand in the source's order.
		slices.SortStableFunc(heading.Variables, func(v, w *loops.Variable) int {
			if !v.IsArgument() || !w.IsArgument() {
				return cmp.Compare(ir.BoolValue(w.IsArgument()), ir.BoolValue(v.IsArgument()))
			}
			return cmp.Or(cmp.Compare(v.Pos.Line, w.Pos.Line), cmp.Compare(v.Pos.Column, w.Pos.Column))
		})
	})
}

// Try runs work, and returns its refusal if it gives up.
func (b *Builder) Try(work func()) (refusal *loops.Refusal) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ours bool
			if refusal, ours = thrown.(*loops.Refusal); !ours {
				panic(thrown)
			}
		}
	}()
	work()
	return nil
}

// Refusal returns the value to panic with in order to give up.
func (b *Builder) Refusal(pos ir.Pos, code, message string) *loops.Refusal {
	return &loops.Refusal{File: b.Function.File, Pos: pos, Code: code, Message: message}
}

// UnknownCall is the refusal of a call that can be neither inlined nor spelled.
func (b *Builder) UnknownCall(pos ir.Pos, name string) *loops.Refusal {
	return b.Refusal(pos, Call, "this calls "+name+", which is neither defined here nor built in")
}

// Descend accounts for one node of the source, until the function that it returns is called.
func (b *Builder) Descend() (ascend func()) {
	if b.steps++; b.steps > MaxSteps {
		panic(b.Refusal(b.Pos, Limit, fmt.Sprintf("with its calls, this passes the limit of %d steps", MaxSteps)))
	}
	if b.depth >= MaxDepth {
		panic(b.Refusal(b.Pos, Limit, fmt.Sprintf("this nests deeper than the limit of %d", MaxDepth)))
	}
	b.depth++
	return func() { b.depth-- }
}

// Fresh returns a label that no other call returns.
func (b *Builder) Fresh() string {
	b.steps++
	return fmt.Sprint("#", b.steps, ".")
}

// Emit adds statements to the list being filled.
func (b *Builder) Emit(statements ...loops.Statement) {
	list := b.open[len(b.open)-1]
	*list = append(*list, statements...)
}

// Nested returns the statements that fill emits.
func (b *Builder) Nested(fill func()) (list []loops.Statement) {
	b.open = append(b.open, &list)
	defer func() { b.open = b.open[:len(b.open)-1] }()
	fill()
	return list
}

// OnEntry puts the statements that fill emits at the start of the function.
func (b *Builder) OnEntry(fill func()) {
	statements := b.Nested(fill)
	b.entry = append(b.entry, statements...)
}

// Local declares a scalar. Without a name it is a temporary.
func (b *Builder) Local(name string, t ir.Type) *loops.Variable {
	return b.Function.Declare(loops.Variable{Name: name, Type: t, Pos: b.Pos})
}

// Set emits an assignment.
func (b *Builder) Set(target *loops.Variable, value *ir.Expr, subscripts ...*ir.Expr) *loops.Assign {
	assign := &loops.Assign{Pos: b.Pos, Target: target, Subscripts: subscripts, Value: value}
	b.written[target] = true
	b.Emit(assign)
	return assign
}

// Written reports whether any assignment so far is to v.
func (b *Builder) Written(v *loops.Variable) bool { return b.written[v] }

// Hold returns the present value of e, safe from later assignments.
func (b *Builder) Hold(e *ir.Expr) *ir.Expr {
	if _, constant := e.Constant(); constant {
		return e
	}
	temporary := b.Local("", e.Type)
	b.Set(temporary, e)
	return temporary.Read()
}

// If emits a choice, of which either side may be nil.
func (b *Builder) If(condition *ir.Expr, then, otherwise func()) {
	choice := &loops.If{Pos: b.Pos, Condition: condition}
	if then != nil {
		choice.Then = b.Nested(then)
	}
	if otherwise != nil {
		choice.Else = b.Nested(otherwise)
	}
	b.Emit(choice)
}

// Require emits an assumption, with what the function does where it is false.
func (b *Builder) Require(condition *ir.Expr, otherwise string) {
	b.Emit(&loops.Require{Pos: b.Pos, Condition: condition, Otherwise: otherwise})
}

// ErrorPath emits a branch that only leaves the function. If it cannot be modelled, as when it prints a complaint,
// the model assumes that it is not taken.
func (b *Builder) ErrorPath(fill func()) {
	var list []loops.Statement
	if refusal := b.Try(func() { list = b.Nested(fill) }); refusal != nil {
		list = []loops.Statement{&loops.Require{Pos: refusal.Pos, Condition: ir.Truth(false), Otherwise: "gives up"}}
	}
	b.Emit(list...)
}

// Level counts the statements around the one at hand. It is 0 if a jump may skip that one.
func (b *Builder) Level() int {
	if len(b.jumps) > 0 {
		return 0
	}
	return len(b.open)
}

// Test gives a loop its condition. One that has effects is emitted instead, at the start of the body.
func (b *Builder) Test(loop *loops.Loop, condition func() *ir.Expr) {
	if effects := b.Nested(func() { loop.Condition = condition() }); len(effects) > 0 {
		b.Emit(effects...)
		b.If(ir.Unary(ir.OpNot, loop.Condition), func() { b.Emit(&loops.Break{Pos: loop.Pos, Label: loop.Label}) }, nil)
		loop.Condition = nil
	}
}

// Count emits a loop in which a new counter runs from 0 to below count.
func (b *Builder) Count(count *ir.Expr, body func(counter *ir.Expr)) {
	counter, loop := b.Local("k", ir.Int), &loops.Loop{Pos: b.Pos}
	loop.Condition = ir.Binary(ir.OpLt, counter.Read(), b.Hold(count))
	b.Set(counter, Int(0))
	loop.Body = b.Nested(func() { body(counter.Read()) })
	loop.Post = b.Nested(func() { b.Set(counter, Add(counter.Read(), Int(1))) })
	b.Emit(loop)
}
