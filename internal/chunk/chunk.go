// Package chunk cuts a system along its outermost index, so that it can run a block at a time in bounded memory.
//
// A run is a series of steps. At each, every streamed input gives one row, and every streamed output takes one, perhaps
// some steps late. The result is an ordinary system for the steps from Lo up to Hi, in which whatever crosses from one
// block to the next is a further input and a further output. It does the arithmetic of the source, in the same order.
package chunk

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/scandetect/scandetect/internal/block"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// The last two parameters of a block: its first step, and the one past its last.
const (
	Lo = "chunk.lo"
	Hi = "chunk.hi"
)

// Cut is a system as a series of blocks, which may have any lengths, zero too, and which cover 0 to Steps in order.
type Cut struct {
	Source *ir.System

	// Block has the parameters of the source, then Lo and Hi. Its inputs and its outputs are those of the source, in
	// order, then those of the Carries. A stream holds just the block's rows, each over its whole box, with zeros
	// outside the domain. Any other input is whole, and any other output is right once Hi is Steps.
	Block *ir.System

	Length   string // the parameter that the number of rows grows with
	Backward bool   // the steps take the last row first; the rows within a block keep their order
	Steps    poly.Expr
	Streams  map[string]Stream // by the name of an input or an output
	Carries  []Carry

	// NeedsLength says why Length must be known from the start. If it is nil, blocks for which every input has all its
	// rows may be run with any Length that is large enough, and Steps and the rows of each stream are Length plus
	// something that does not depend on it.
	NeedsLength error
}

// Stream is an input or an output that is taken some rows at a time.
type Stream struct {
	Rows poly.Expr // of the whole array; none if this is negative
	Lag  poly.Expr // the step of the row that comes first; 0 for an input
}

// Carry is an array that one block gives to the next. It starts as zeros, and its shape does not depend on Lo or Hi.
type Carry struct {
	block.Carry
	Of string // the variable whose rows it holds, in the order of their steps; it may be an input

	// Fixed says that it holds the rows of certain steps. Otherwise it holds those of the latest.
	Fixed bool
}

// Span returns the rows of a stream that the steps from lo up to hi take, counted from the start of its array.
func (c *Cut) Span(name string, params map[string]int64, lo, hi int64) (from, to int64) {
	s := c.Streams[name]
	rows, lag := max(s.Rows.Eval(nil, params), 0), s.Lag.Eval(nil, params)
	from, to = min(max(lo-lag, 0), rows), min(max(hi-lag, 0), rows)
	if c.Backward {
		return rows - to, rows - from
	}
	return from, to
}

// Refusal says why a system cannot be cut.
type Refusal struct {
	Pos    ir.Pos // of the equation at fault, if there is one
	Reason string

	culprits []*ir.Variable // either of which might be kept whole instead
	opposed  bool           // a recurrence runs the other way
}

func (r *Refusal) Error() string { return r.Reason }

// New cuts a system that has not been through detection. If it cannot, the error is a *Refusal or a *poly.LimitError.
func New(sys *ir.System) (cut *Cut, err error) {
	defer poly.Catch(&err)
	var first error
	for _, length := range lengths(sys) {
		p, refusal := newPlan(sys, length, 1)
		if refusal != nil {
			var backwards *Refusal
			if p, backwards = newPlan(sys, length, -1); backwards != nil && backwards.opposed && refusal.opposed {
				refusal.Reason += ", while " + backwards.Reason + ", so neither end can come first"
			} else if backwards == nil || refusal.opposed {
				refusal = backwards
			}
		}
		if refusal == nil {
			return p.cut(sys), nil
		}
		first = cmp.Or(first, error(refusal))
	}
	return nil, cmp.Or(first, error(&Refusal{Reason: "no parameter sets the number of rows of its arrays"}))
}

// IsRefusal reports whether an error only says that a system cannot be cut.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	_, tooHard := errors.AsType[*poly.LimitError](err)
	return refused || tooHard
}

// Explain words an error of New for the user, with its place in the source.
func Explain(sys *ir.System, err error) error {
	place := sys.File
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Pos.Line > 0 {
		place += fmt.Sprintf(":%d:%d", refusal.Pos.Line, refusal.Pos.Column)
	}
	return fmt.Errorf("%s: %s cannot stream: %w", place, sys.Name, err)
}
