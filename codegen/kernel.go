package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// kernel is a segment of a line as a function from lo, hi and a carry to the next carry. Blocks, threads and strips
// are only its callers.
type kernel struct {
	site
	line    *schedule.Line
	segment *schedule.Segment
	body    []*schedule.Statement
	owner   map[string]*schedule.Statement
	carry   *carry
	name    string

	varying, pinned map[*ir.Expr]bool
	stages

	// What has been priced, if Options.Weigh asks for that.
	tried      []priced
	triedGangs []pricedGang
}

func (s site) newKernel(line *schedule.Line, segment *schedule.Segment) *kernel {
	k := &kernel{
		site: s, line: line, segment: segment, body: usedStatements(line, segment), carry: s.carryOf(line),
		owner: map[string]*schedule.Statement{}, varying: map[*ir.Expr]bool{},
	}
	for _, statement := range k.body {
		k.owner[statement.Variable.Name] = statement
	}
	last := segment.Body[len(segment.Body)-1]
	k.name = s.frame.members.Name("loop" + capitalise(gotext.Identifier(last.Variable.Name)))
	return k
}

// driverOf returns the driver of a segment, from a site just outside its line. The first call has it written.
func (s site) driverOf(line *schedule.Line, segment *schedule.Segment) *driver {
	if s.drivers[segment] == nil {
		s.drivers[segment] = s.enter(line.Counter).newKernel(line, segment).scheduledDriver()
	}
	return s.drivers[segment]
}

// at returns the driver as it is called from a site, which has its own names for the counters.
func (d *driver) at(s site) *driver {
	moved, k := *d, *d.kernel
	moved.kernel, k.counters = &k, append(slices.Clip(s.counters), d.counter())
	return &moved
}

// title names the kernel for a reader.
func (k *kernel) title() string {
	return subject(k.segment.Body) + " for " + k.segment.Where(k.line, k.names)
}

func (k *kernel) counter() string { return k.counters[k.line.Depth] }
func (k *kernel) outer() []string { return slices.Clip(k.counters[:k.line.Depth]) }

// member returns the name of a further method for this kernel.
func (k *kernel) member(suffix string) string { return k.frame.members.Name(k.name + suffix) }

// signature returns that of a method that takes the outer counters, a range and a carry.
func (k *kernel) signature(name, carry, results string, more ...string) string {
	args := append([]string{ints(append(k.outer(), "lo", "hi")...), carry + " " + k.carry.name}, more...)
	return k.frame.method(gotext.Call(name, args...)) + " " + results
}

func (k *kernel) call(name string, args ...string) string {
	return gotext.Call("f."+name, append(k.outer(), args...)...)
}

func (k *kernel) address(read *ir.Expr) address {
	point, _ := read.Point()
	return k.frame.address(k.indices(), read.Name, point)
}

func (k *kernel) destination(statement *schedule.Statement) address {
	return k.frame.address(k.indices(), statement.Variable.Name, statement.Point)
}

// offsetAt returns an address's offset when the counter has the given value.
func (k *kernel) offsetAt(at address, counter string) string {
	return at.offset(k.frame.indices(append(k.outer(), counter))).Text
}

// slice returns the slice that an address of stride 1 or -1 walks between lo and hi.
func (k *kernel) slice(at address) string {
	from, to := "lo", "hi"
	if stride, _ := at.stride(k.line.Depth); stride < 0 {
		from, to = "(hi - 1)", "(lo - 1)"
	}
	return "f." + at.array.field + "[" + k.offsetAt(at, from) + " : " + k.offsetAt(at, to) + "]"
}

// varies reports whether an expression has to be computed within the loop.
func (k *kernel) varies(e *ir.Expr) bool {
	if known, ok := k.varying[e]; ok {
		return known
	}
	_, inRegister := k.segment.Registers[e]
	varies := inRegister || e.CanFault() || e.Op == ir.OpSlot
	switch {
	case varies:
	case e.Op == ir.OpIndex:
		varies = e.Affine.Uses(k.line.Depth)
	case e.Op == ir.OpRead:
		stride, regular := k.address(e).stride(k.line.Depth)
		varies = stride != 0 || !regular || k.segment.InOrder && k.owner[e.Name] != nil
	default:
		varies = slices.ContainsFunc(e.Args, k.varies)
	}
	k.varying[e] = varies
	return varies
}
