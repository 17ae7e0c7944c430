package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
)

// driver writes the methods of one loop. Its entry is a function from lo, hi and a carry to the next carry; blocks,
// threads and tiles are only its callers.
type driver struct {
	site    // within the loop
	loop    *plan.Loop
	carry   *carry
	sums    *sums
	job     job
	methods methods
}

// methods names those of a driver. If every back end keeps the plain loop, that is the entry, and there are no others.
type methods struct{ entry, plain, finish, settle string }

// driverOf returns the driver of a loop. The first call has it written.
func (s site) driverOf(loop *plan.Loop) *driver {
	if known := s.drivers[loop]; known != nil {
		return known
	}
	d := &driver{site: s.siteIn(loop.Counters...), loop: loop, carry: s.carryOf(loop.Body.Line)}
	s.drivers[loop] = d
	last := loop.Body.Segment.Body[len(loop.Body.Segment.Body)-1]
	entry := s.frame.members.Name("loop" + gotext.Capitalise(gotext.Tighten(gotext.Identifier(last.Variable.Name))))
	if d.methods = (methods{entry: entry, plain: entry}); !loop.IsPlain() {
		d.methods = methods{entry, d.member("Plain"), d.member("Finish"), d.member("Settle")}
		d.job, d.sums = s.newJob(d.outer()), s.newSums(loop.Body.Stages)
	}
	for _, weighing := range loop.Weighings {
		weighing.Method = s.frame.name + "." + entry
	}
	s.afterwards(d.write)
	return d
}

// member returns the name of a further method.
func (d *driver) member(suffix string) string { return d.frame.members.Name(d.methods.entry + suffix) }

// signature returns that of a method that takes the outer counters, a range and a carry.
func (d *driver) signature(name, carry, results string, more ...string) string {
	args := append([]string{ints(append(d.outer(), "lo", "hi")...), carry + " " + d.carry.name}, more...)
	return gotext.Call(name, args...) + " " + results
}

// callOwn returns a call of such a method from another.
func (d *driver) callOwn(name string, args ...string) string {
	return gotext.Call("f."+name, append(d.outer(), args...)...)
}

func (d *driver) write() {
	body, m := d.loop.Body, d.methods
	doc := fmt.Sprintf("%s computes, for lo <= %s < hi:\n\n%s", m.entry, body.Line.Name, d.equations(body.Statements))
	if d.loop.IsPlain() {
		d.writePlain(doc, m.entry)
		return
	}
	table := d.global("Ways")
	d.writeEntry(doc, table)
	d.writePlain(fmt.Sprintf("%s is %s, one point at a time.", m.plain, m.entry), m.plain)
	d.writeTable(table)
	d.sums.declare(d.w, m.entry)
	d.writeSettle()
	d.writeJob()
	d.writeKernels()
}

func (d *driver) writeEntry(doc, table string) {
	w, body, m := d.w, d.loop.Body, d.methods
	first, second := span{"lo", "from"}, span{"to", "hi"}
	if body.Line.Backward {
		first, second = second, first
	}
	rest := func(points span) {
		w.If(points.lo+" < "+points.hi, func() { w.Line("c = ", d.callOwn(m.entry, points.lo, points.hi, "c")) })
	}
	w.Func(doc, d.frame.method(d.signature(m.entry, "c", d.carry.name)), func() {
		w.Line("way := ", table, "[scan.Active].For(hi - lo)")
		short := []string{"hi-lo < way.Least"}
		for k, distance := range body.Segment.Reach {
			// A turn must not read what it has yet to store.
			if !slices.ContainsFunc(body.Segment.Reach[:k], distance.Equal) {
				short = append(short, d.indices().Affine(distance).Text+" < way.Group")
			}
		}
		w.If(strings.Join(short, " || "), func() { w.Line("return ", d.callOwn(m.plain, "lo", "hi", "c")) })
		w.Line("from, to := ", gotext.Call("way.Groups", "lo", "hi", d.alignment()))
		rest(first)
		several := "to-from > way.Size"
		if body.Fallible() && len(body.Overwriting()) > 0 {
			several += " || f.inPlace"
		}
		w.Line("if ", several, " {")
		d.writeBlocks()
		w.Line("} else {")
		d.writeOneBlock()
		w.Line("}")
		rest(second)
		w.Line("return c")
	})
}

func (d *driver) sharedLevels() int {
	if d.loop.Shares {
		return d.loop.Body.Levels
	}
	return 0
}

func (d *driver) writeBlocks() {
	d.job.begin(d.w)
	d.w.Line(fmt.Sprintf("blocks := scan.Blocks[%s, %s]{Kernel: job, Way: *way, Levels: %d, Backward: %t}",
		d.carry.name, d.sums.name, d.sharedLevels(), d.loop.Body.Line.Backward))
	d.w.Line("c = blocks.Run(from, to, c)")
	if d.loop.Body.CanFault() {
		d.w.Line(d.frame.fault("f"), ".Merge(job.f.fault)")
	}
}

func (d *driver) writeOneBlock() {
	w, m := d.w, d.methods
	finish, failed := d.callOwn(inBuild+m.finish, "from", "to", "c", "scan.Whole"), "!ok"
	switch {
	case d.settles():
		w.Line("out, sums, ok := ", finish)
		w.Line("out, safe := ", d.callOwn(m.settle, "from", "to", "c", "out", "&sums"))
		failed = "!ok || !safe"
	case d.loop.Body.Fallible():
		w.Line("out, _, ok := ", finish)
	default:
		w.Line("c, _, _ = ", finish)
		return
	}
	w.If(failed, func() {
		w.Line("scan.Replayed()")
		w.Line("out = ", d.callOwn(m.plain, "from", "to", "c"))
	})
	w.Line("c = out")
}

func (d *driver) settles() bool {
	return slices.ContainsFunc(d.loop.Body.Stages, (*vectorize.Stage).Settles)
}

// walked returns the addresses that move up through memory with the counter, those that are stored first.
func (d *driver) walked() (addresses []memory.Address) {
	body := d.loop.Body
	for _, statement := range body.Statements {
		if statement.Store {
			addresses = append(addresses, d.destination(statement))
		}
	}
	for _, read := range body.MemoryReads(body.Values()...) {
		addresses = append(addresses, body.Memory.Read(read))
	}
	return slices.DeleteFunc(addresses, func(at memory.Address) bool {
		stride, constant := at.Stride(body.Line.Depth)
		return !constant || stride != 1
	})
}

// alignment returns the offset at lo of the array whose vectors should not straddle cache lines.
func (d *driver) alignment() string {
	if walked := d.walked(); len(walked) > 0 {
		return d.at("lo").offset(walked[0]).Text
	}
	return "0"
}

func (d *driver) writeTable(table string) {
	w := d.w
	w.Line()
	w.Comment(fmt.Sprintf("%s says how each back end runs %s.", table, d.methods.entry))
	w.Block("var "+table+" = [...]scan.Way", func() {
		for backEnd, choice := range d.loop.Choices {
			w.Comment(gotext.Capitalise(choice.String()) + ".")
			w.Line("scan.", plan.BackEnds[backEnd].Name, ": ", spellWay(choice.Way), ",")
		}
	})
}

func spellWay(way scan.Way) string {
	fields := []string{"Least: math.MaxInt"}
	if way.Least > 0 {
		fields = nil
	} else {
		way = scan.Way{Cached: way.Cached, Near: way.Near}
	}
	for _, field := range []struct {
		name  string
		value int
	}{
		{"Lanes", way.Lanes}, {"Least", way.Least}, {"Group", way.Group}, {"Chunk", way.Chunk}, {"Size", way.Size},
		{"Threads", way.Threads}, {"Shared", way.Shared}, {"Work", way.Work}, {"Cached", way.Cached},
	} {
		if field.value != 0 {
			fields = append(fields, field.name+": "+gotext.Int(field.value))
		}
	}
	for k, set := range []bool{way.Scattered, way.Bursts, way.OnlyShared} {
		if set {
			fields = append(fields, []string{"Scattered", "Bursts", "OnlyShared"}[k]+": true")
		}
	}
	if way.Near != nil {
		fields = append(fields, "\nNear: &scan.Way"+spellWay(*way.Near))
	}
	return "{" + gotext.List(fields...) + "}"
}
