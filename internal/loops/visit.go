package loops

// This file goes through the statements of a function without running them.

import (
	"iter"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// children returns the lists of statements directly within s.
func children(s Statement) [][]Statement {
	switch s := s.(type) {
	case *If:
		return [][]Statement{s.Then, s.Else}
	case *Loop:
		return [][]Statement{s.Body, s.Post}
	case *Block:
		return [][]Statement{s.Body}
	}
	return nil
}

// within yields the statements and all that they hold, in order.
func within(statements ...Statement) iter.Seq[Statement] {
	return func(yield func(Statement) bool) { visit(statements, yield) }
}

func visit(statements []Statement, yield func(Statement) bool) bool {
	for _, s := range statements {
		if !yield(s) || slices.ContainsFunc(children(s), func(list []Statement) bool { return !visit(list, yield) }) {
			return false
		}
	}
	return true
}

// operands returns the expressions that s itself evaluates. An element that it assigns stands as a read.
func operands(s Statement) []*ir.Expr {
	switch s := s.(type) {
	case *Assign:
		if len(s.Subscripts) == 0 {
			return []*ir.Expr{s.Value}
		}
		return []*ir.Expr{s.Value, s.Target.Read(s.Subscripts...)}
	case *Allocate:
		return s.Lengths
	case *Append:
		return []*ir.Expr{s.Value, s.Target.Read(s.Target.Length(0))}
	case *If:
		return []*ir.Expr{s.Condition}
	case *Require:
		return []*ir.Expr{s.Condition}
	case *Loop:
		if s.Condition != nil {
			return []*ir.Expr{s.Condition}
		}
	}
	return nil
}

// update is a change to a scalar or a length, in the terms of the source.
type update struct {
	key   string
	value *ir.Expr
}

// updates returns the changes that s itself makes to scalars and lengths.
func updates(s Statement) []update {
	var all []update
	switch s := s.(type) {
	case *Assign:
		if len(s.Subscripts) == 0 {
			all = append(all, update{s.Target.key, s.Value})
		}
	case *Allocate:
		for k, length := range s.Lengths {
			all = append(all, update{s.Target.Length(k).Name, length})
		}
	case *Append:
		length := s.Target.Length(0)
		all = append(all, update{length.Name, ir.Binary(ir.OpAdd, length, ir.Number(ir.Int, 1))})
	}
	return all
}

// written returns the variable that s itself changes, or nil.
func written(s Statement) *Variable {
	switch s := s.(type) {
	case *Assign:
		return s.Target
	case *Allocate:
		return s.Target
	case *Append:
		return s.Target
	}
	return nil
}

// Written yields the variable that each statement within s changes.
func Written(s Statement) iter.Seq[*Variable] {
	return func(yield func(*Variable) bool) {
		for inner := range within(s) {
			if v := written(inner); v != nil && !yield(v) {
				return
			}
		}
	}
}

// tests returns the conditions that decide whether a loop goes on: its own, and those of the ifs in its body that
// break at once.
func (l *Loop) tests() []*ir.Expr {
	conditions := operands(l)
	isBreak := func(s Statement) bool { _, ok := s.(*Break); return ok }
	for _, s := range slices.Concat(l.Body, l.Post) {
		if s, ok := s.(*If); ok && slices.ContainsFunc(slices.Concat(s.Then, s.Else), isBreak) {
			conditions = append(conditions, s.Condition)
		}
	}
	return conditions
}

func isElement(e *ir.Expr) bool { return e.Op == ir.OpRead && len(e.Args) > 0 }
