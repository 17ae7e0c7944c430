// Package random makes up systems of equations from a seed, to test the whole compiler against the evaluator.
//
// They are well formed by construction. Each read narrows its branch to the points at which it is in bounds, and a
// further branch takes the rest; a variable reads those of its own cycle only at points that come earlier.
package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// System is a generated program.
type System struct {
	Source string

	// Strict says that it is meant for strict code, as its reals decide so much that few could be regrouped.
	Strict bool

	IsNest   bool     // it is a regular loop nest
	Sizes    []string // the parameters that bound its domains, outermost first
	Distance string   // the parameter that is a lag or the width of a window
}

type variable struct {
	name    string
	typ     ir.Type
	axes    []axis
	domain  poly.Set
	isBox   bool
	isInput bool
	isRead  bool // by a later stage

	// soft marks a real that may be regrouped. Nothing is decided by it.
	soft bool
}

type generator struct {
	dice
	system    System
	indices   []string
	spare     []string // awkward names that are still free
	types     []ir.Type
	axes      []axis   // those that most variables have
	context   poly.Set // the allowed parameters
	variables []*variable
	stages    [][]*variable // the results, as they were defined together
	count     int           // of the names made up
	calm      int           // how many times rarer oddities are; only regular systems fuse and fold much

	declarations, equations strings.Builder
}

var scalarTypes = []ir.Type{
	ir.Real, ir.Real, ir.Real, ir.Real32, ir.Int, ir.Int, ir.Int32, ir.Int32, ir.Bool,
	ir.Int16, ir.Int8, ir.Uint, ir.Uint32, ir.Uint16, ir.Uint8,
}

// awkwardNames mean something to Go or to the generated code.
var awkwardNames = strings.Fields(`f c lo hi from to in out ok err want way job tile sums carry carries level scratch
	fault undo scan vec math errors archsimd run inPlace Run Way Kernel Levels Backward Finish Plain func type range var
	go len nil float64 int64 copy k t t2 v v2 at fixed _ _x y' y'' yPrime loopY rowsY sFrame sCarry sJob sPool sWays S`)

// New returns the system for a seed. A third of them are chains of filters, and a third of the rest loop nests.
func New(seed uint64) System {
	g := newGenerator(seed)
	switch {
	case g.chance(3):
		return g.filters()
	case g.chance(3):
		g.writeNest()
	default:
		g.writeMixture()
	}
	return g.finish()
}

func newGenerator(seed uint64) *generator {
	g := &generator{dice: dice{rand.New(rand.NewPCG(seed, 0))}}
	if g.chance(5) {
		g.spare = slices.Clone(awkwardNames)
		g.Shuffle(len(g.spare), func(a, b int) { g.spare[a], g.spare[b] = g.spare[b], g.spare[a] })
	}
	g.system.Strict, g.calm = g.chance(4), pick(g.dice, 1, 2, 6)
	for _, usual := range []string{"i", "j", "l", "r"} {
		g.indices = append(g.indices, g.name(usual))
	}
	for range 1 + g.IntN(2) {
		g.types = append(g.types, pick(g.dice, scalarTypes...))
	}
	return g
}

// writeMixture writes equations of every kind, over domains that differ.
func (g *generator) writeMixture() {
	g.declareParams(pick(g.dice, 1, 1, 1, 2, 2, 2, 2, 3, 3))
	for k := range 1 + g.IntN(3) {
		v := g.newVariable("x", g.axes)
		if k > 0 {
			v = g.newVariable("x", g.someAxes())
		}
		g.declareInput(v)
	}
	for left := pick(g.dice, 1, 2, 2, 2, 3, 3, 4); left > 0; left-- {
		define := pick(g.dice, g.pointwise, g.pointwise, g.cycle, g.cycle, g.cycle, g.cycle, g.writtenScan, g.reduce)
		if last := g.variables[len(g.variables)-1]; !last.isInput && len(last.axes) > 0 && g.chance(left+1) {
			define = func() []*variable { return g.face(last) }
		}
		g.add(define())
	}
}

// finish declares the results. A stage that nothing reads nearly always gets an output, or it would not be compiled.
func (g *generator) finish() System {
	for k, stage := range g.stages {
		isRead := slices.ContainsFunc(stage, func(v *variable) bool { return v.isRead })
		needsOutput := k == len(g.stages)-1 || !isRead && !g.chance(10)
		for member, v := range stage {
			role := ""
			if needsOutput && member == 0 || g.chance(4+g.calm) {
				role = "output "
			}
			g.declare(role, v)
		}
	}
	g.system.Source = "system s;\n" + g.declarations.String() + "\n" + g.equations.String()
	return g.system
}

func (g *generator) name(usual string) string {
	if len(g.spare) > 0 && !g.chance(4) {
		usual, g.spare = g.spare[0], g.spare[1:]
	}
	return usual
}

func (g *generator) declareParams(dims int) {
	g.context = poly.Where(0)
	declare := func(usual string, least int64) string {
		name := g.name(usual)
		g.context = g.context.With(poly.Ge(poly.Param(name), poly.Const(least)))
		fmt.Fprintf(&g.declarations, "param %[1]s : %[1]s >= %d;\n", name, least)
		return name
	}
	for k := range dims {
		if k == 0 || !g.chance(4+g.calm) {
			g.system.Sizes = append(g.system.Sizes,
				declare([]string{"n", "m", "p", "q"}[k], pick[int64](g.dice, 0, 1, 1, 3)))
		}
		g.axes = append(g.axes, axis{last: poly.Param(g.system.Sizes[len(g.system.Sizes)-1]).Plus(-1)})
	}
	g.system.Distance = declare("w", 1)
}

func (g *generator) newVariable(stem string, axes []axis) *variable {
	g.count++
	v := &variable{name: g.name(fmt.Sprint(stem, g.count)), typ: pick(g.dice, g.types...)}
	if g.chance(8) {
		v.typ = pick(g.dice, scalarTypes...)
	}
	g.shape(v, axes)
	return v
}

func (g *generator) declareInput(v *variable) {
	v.isInput = true
	g.declare("input ", v)
	// Inputs stand before the results, since reads prefer the latest variables.
	results := slices.IndexFunc(g.variables, func(v *variable) bool { return !v.isInput })
	if results < 0 {
		results = len(g.variables)
	}
	g.variables = slices.Insert(g.variables, results, v)
}

// add makes the variables of one stage readable by the later ones.
func (g *generator) add(stage []*variable) {
	g.stages, g.variables = append(g.stages, stage), append(g.variables, stage...)
}

func (g *generator) declare(role string, v *variable) {
	domain := ""
	if len(v.axes) > 0 {
		domain = v.domain.Format(g.indices[:len(v.axes)]) + " of "
	}
	fmt.Fprintf(&g.declarations, "%s%s : %s%v;\n", role, v.name, domain, v.typ)
}

// dice are the source of every choice.
type dice struct{ *rand.Rand }

// chance is true one time in n.
func (d dice) chance(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
