// Package ir is the compiler's one representation of a program: a System of scalar variables, each defined by
// branches over integer sets, and the Recurrence that detection attaches to branches that form a scan.
//
// A System always keeps its plain equations. A Recurrence only says how they may be run faster, so every System can be
// evaluated, and every pass can be checked against the one before it.
package ir

import (
	"slices"

	"github.com/scandetect/scandetect/lang/poly"
)

// Pos is a place in the source, counted from 1.
type Pos struct{ Line, Column int }

// Role says how a variable meets the caller.
type Role uint8

// The roles.
const (
	Local Role = iota
	Input
	Output
)

// System is a checked system of equations. A pass changes a Clone, never its argument.
type System struct {
	Name      string
	File      string // the source's path, for messages
	Params    []string
	Context   poly.Set    // the allowed parameter values, a set of no dimensions; each parameter is at least 0
	Variables []*Variable // in order of declaration; those that the compiler adds come last
}

// Variable is an array of scalars. A tuple v of the source is the variables v.1, v.2, ….
type Variable struct {
	Name    string // unique; a name that the compiler makes up holds a dot
	Source  string // the variable of the source that this one is, is a part of, or was made for
	Role    Role
	Type    Type
	Indices []string
	Domain  poly.Set // as declared; an input or output is stored row-major over Domain.Box()
	Pos     Pos      // of the equation, or of an input's declaration

	// Branches cover the domain exactly once, for all allowed parameters. An input has none, nor has a variable that
	// Reduce defines.
	Branches []*Branch
	Reduce   *Reduce

	// Written is set on the accumulators that stand for a Scan or reduce of the source.
	Written *Written
}

// Branch defines a variable on part of its domain. In Value, index k is poly.Dim(k).
type Branch struct {
	Domain     poly.Set // within the variable's
	Value      *Expr
	Pos        Pos
	Recurrence *Recurrence // the recurrence whose step this branch is, once detected
}

// Operator is the operator of a written Scan or reduce.
type Operator struct {
	Name     string  // as written
	Declared bool    // by op, so that its associativity is a claim and not a fact
	Combine  []*Expr // for each part, over Earlier and Later slots
}

// Reduce defines its Parts, which have one domain, by combining Data over Range in lexicographic order.
type Reduce struct {
	Parts    []string
	Indices  []string // the names of the range's own indices
	Range    poly.Set // over the variable's indices, then the range's own
	Operator Operator
	Data     []*Expr // over the indices of Range
	Empty    []*Expr // the result for an empty range; nil if there is no such range
}

// Written records the Scan or reduce that the Parts accumulate. Their branches already spell out its meaning.
type Written struct {
	Parts      []string
	Operator   Operator
	Directions []Direction
	Data       []*Expr // over the indices of the parts
	IsReduce   bool
}

// Clone returns a copy of s whose variables and branches can be changed.
func (s *System) Clone() *System {
	clone := *s
	clone.Variables = make([]*Variable, len(s.Variables))
	for k, v := range s.Variables {
		copied := *v
		copied.Branches = make([]*Branch, len(v.Branches))
		for b, branch := range v.Branches {
			copied.Branches[b] = new(*branch)
		}
		clone.Variables[k] = &copied
	}
	return &clone
}

// ByName returns an index of the variables.
func (s *System) ByName() map[string]*Variable {
	index := make(map[string]*Variable, len(s.Variables))
	for _, v := range s.Variables {
		index[v.Name] = v
	}
	return index
}

// WithRole returns the variables that have a role, in order.
func (s *System) WithRole(role Role) []*Variable {
	return slices.DeleteFunc(slices.Clone(s.Variables), func(v *Variable) bool { return v.Role != role })
}

// Allowed returns the part of a set that exists for allowed parameter values.
func (s *System) Allowed(set poly.Set) poly.Set { return set.Intersect(s.Context.Extend(set.Dims())) }

// Values returns the expressions that define v.
func (v *Variable) Values() []*Expr {
	if v.Reduce != nil {
		return v.Reduce.Data
	}
	values := make([]*Expr, len(v.Branches))
	for k, branch := range v.Branches {
		values[k] = branch.Value
	}
	return values
}

// Needed returns the names of the variables that a run computes: the outputs, the variables whose equations can fault,
// and all that those read. Each is computed at every point of its domain.
func (s *System) Needed() map[string]bool {
	variables, needed := s.ByName(), map[string]bool{}
	var pending []string
	for _, v := range s.Variables {
		if v.Role == Output || slices.ContainsFunc(v.Values(), (*Expr).CanFault) {
			pending = append(pending, v.Name)
		}
	}
	for len(pending) > 0 {
		v := variables[pending[len(pending)-1]]
		pending = pending[:len(pending)-1]
		if needed[v.Name] {
			continue
		}
		needed[v.Name] = true
		for _, read := range Reads(v.Values()...) {
			pending = append(pending, read.Name)
		}
		if v.Reduce != nil {
			pending = append(pending, v.Reduce.Parts...)
		}
		for _, branch := range v.Branches {
			if branch.Recurrence != nil {
				pending = append(pending, branch.Recurrence.Variables()...)
			}
		}
	}
	return needed
}
