package lang

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// checker checks a syntax tree and lowers it to a System.
type checker struct {
	source    *syntax.Source
	system    *ir.System
	isListing bool
	exhausted bool // an operation on sets has used up its steps, as each later one might

	globals   map[string]symbol
	variables []*variable // in order of declaration
	ops       map[string]*syntax.Op
	meanings  map[*syntax.Ref]symbol // of each name in an expression; an unknown name has none

	made        []*ir.Variable            // for each Scan and reduce
	scans       map[string][]*ir.Variable // the accumulators, by a Scan's text and types
	associative map[string]bool           // the declared operators that passed the test, by name and types
}

func check(file string, source *syntax.Source, tree *syntax.File) (*ir.System, error) {
	c := &checker{
		source: source, system: &ir.System{File: file}, isListing: tree.System == nil,
		globals: map[string]symbol{}, ops: map[string]*syntax.Op{}, meanings: map[*syntax.Ref]symbol{},
		scans: map[string][]*ir.Variable{}, associative: map[string]bool{},
	}
	if c.isListing {
		c.system.Name, _, _ = strings.Cut(filepath.Base(file), ".")
	} else {
		c.system.Name = tree.System.Text
	}
	if c.isListing && len(tree.Statements) == 0 {
		c.report(fileStart, "the file holds no declarations or equations")
	}
	c.declare(tree.Statements)
	c.resolve(tree.Statements)
	if !c.constrainParameters(tree.Statements) {
		return nil, source.Err()
	}
	c.shapeVariables()
	for _, v := range c.variables {
		if v.equation != nil && v.parts != nil {
			c.guard(v.equation.Name, func() { c.define(v) })
		}
	}
	for _, v := range c.variables {
		if v.reach != nil {
			c.guard(v.name, func() { v.fitToReads(c.system) })
		}
		c.system.Variables = append(c.system.Variables, v.parts...)
	}
	c.system.Variables = append(c.system.Variables, c.made...)
	if source.Faults() == 0 {
		c.guard(fileStart, c.checkOrder)
	}
	if err := source.Err(); err != nil {
		return nil, err
	}
	return c.system, nil
}

var fileStart = syntax.Place{Line: 1, Column: 1}

func (c *checker) report(at syntax.Node, format string, args ...any) {
	c.source.Report(at, fmt.Sprintf(format, args...))
}

// refusal is the value of a panic that abandons one declaration or branch. It has no place if its cause, such as an
// unknown name, is already reported.
type refusal struct {
	at      syntax.Node
	message string
}

func refuse(at syntax.Node, format string, args ...any) refusal {
	return refusal{at, fmt.Sprintf(format, args...)}
}

// attempt runs f, and returns the refusal that ended it, if any.
func attempt(f func()) (failure *refusal) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			failure = &cause
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// guard runs f and reports whether it finished. If not, it records why, blaming at for sets that are too hard.
func (c *checker) guard(at syntax.Node, f func()) (finished bool) {
	if c.exhausted || c.source.Faults() > MaxErrors {
		return false
	}
	var limit error
	defer func() {
		if limit != nil {
			c.exhausted = errors.Is(limit, poly.ErrTooComplex)
			c.report(at, "this passes the limit on set operations: %v", limit)
		}
	}()
	defer poly.Catch(&limit)
	failure := attempt(f)
	if failure != nil && failure.at != nil {
		c.source.Report(failure.at, failure.message)
	}
	return failure == nil
}

// witness returns an allowed point of a set, if it has one, as " when n = 4, i = 3". A system without parameters or
// indices has only one case, whose text is empty.
func (c *checker) witness(set poly.Set, indices []string) (poly.Witness, string, bool) {
	if set = c.system.Allowed(set); set.IsEmpty() {
		return poly.Witness{}, "", false
	}
	w, _ := set.Sample()
	return w, c.when(w, indices), true
}

func (c *checker) when(w poly.Witness, indices []string) string {
	var values []string
	for _, name := range c.system.Params {
		values = append(values, fmt.Sprintf("%s = %d", name, w.Params[name]))
	}
	for k, name := range indices {
		values = append(values, fmt.Sprintf("%s = %d", name, w.Point[k]))
	}
	if len(values) == 0 {
		return ""
	}
	return " when " + strings.Join(values, ", ")
}

// element spells one point of a variable, such as "a[4, 2]".
func element(name string, point []int64) string {
	if len(point) == 0 {
		return name
	}
	return name + strings.ReplaceAll(fmt.Sprint(point), " ", ", ")
}

// count spells a number of things, given the word for one and for several.
func count(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, several)
}
