package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/runtime/scan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// driver writes the methods of a kernel that has a faster way than its plain loop.
type driver struct {
	*kernel
	ways [len(backEnds)]way
	job  job

	// Names in the generated code, all empty if there is only the plain loop.
	table, sums                      string
	plain, finish, settle, summarise string
}

// newDriver chooses how a kernel runs.
func (k *kernel) newDriver() *driver {
	d := &driver{kernel: k}
	var plain float64
	if k.analyse() {
		d.declareSums()
		d.ways, plain = k.choose()
	}
	d.notePrice(plain)
	if !k.Plain {
		describe := func(backEnd int) string { return d.ways[backEnd].describe() }
		k.ways = append(k.ways, k.title()+": "+onEachBackEnd(describe))
	}
	if !slices.ContainsFunc(d.ways[:], func(w way) bool { return len(w.loops()) > 0 }) {
		return d
	}
	for _, statement := range k.body {
		if statement.Recurrence() != nil && d.ways[avx512].target != lir.Portable {
			k.vectorised[statement.Variable.Source] = true
		}
	}
	d.job, d.table = k.newJob(k.outer()), k.global("Ways")
	d.plain, d.finish = k.member("Plain"), k.member("Finish")
	d.settle, d.summarise = k.member("Settle"), k.member("Summarise")
	return d
}

// writeCall writes a call of the kernel. Within a nest, short lines go straight to the plain loop.
func (d *driver) writeCall(w *gotext.Writer, lo, hi, carry string) {
	if d.plain == "" || d.line.Depth == 0 {
		w.Line(carry, " = ", d.call(d.name, lo, hi, carry))
		return
	}
	w.Line(fmt.Sprintf("if from, to := %s, %s; to-from < %d {", lo, hi, minStretch))
	w.Line(carry, " = ", d.call(d.plain, "from", "to", carry))
	w.Line("} else {")
	w.Line(carry, " = ", d.call(d.name, "from", "to", carry))
	w.Line("}")
}

// write writes all the methods of the kernel.
func (d *driver) write() {
	doc := fmt.Sprintf("%s computes, for lo <= %s < hi:\n\n%s", d.name, d.line.Name, d.equations(d.body))
	if d.plain == "" {
		d.writePlain(doc, d.name)
		return
	}
	d.writeEntry(doc)
	d.writePlain(fmt.Sprintf("%s is %s, one point at a time.", d.plain, d.name), d.plain)
	d.writeTable()
	d.writeSettle()
	d.writeJob()
	d.writeBackEnds()
}

// declareSums names the fields for the summaries of one block.
func (d *driver) declareSums() {
	scope := newScope()
	for _, s := range d.list {
		name := s.State[0].Variable
		s.parts = make([][]string, s.Lines)
		for line := range s.parts {
			for range s.blockSummary().Identity {
				s.parts[line] = append(s.parts[line], scope.Name(name))
			}
		}
		if s.settles() && s.peakType() != 0 {
			s.peak = scope.Name(name + "Peak")
		}
	}
}

// peakType returns the type of the peak that the stage's Safe reads, or 0.
func (s *stage) peakType() ir.Type {
	if safe := s.blockSummary().Safe; safe != nil {
		for _, e := range ir.Nodes(safe) {
			if e.Slot.Kind == ir.Peak {
				return e.Type
			}
		}
	}
	return 0
}

func (d *driver) writeEntry(doc string) {
	w := &d.common
	first, second := [2]string{"lo", "from"}, [2]string{"to", "hi"}
	if d.line.Backward {
		first, second = second, first
	}
	rest := func(span [2]string) {
		w.If(span[0]+" < "+span[1], func() { w.Line("c = ", d.call(d.name, span[0], span[1], "c")) })
	}
	d.sums = "scan.None"
	if len(d.list) > 0 {
		d.sums = d.global("Sums")
	}
	w.Func(doc, d.signature(d.name, "c", d.carry.name), func() {
		w.Line("way := ", d.table, "[scan.Active].For(hi - lo)")
		short := []string{"hi-lo < way.Least"}
		for _, distance := range d.segment.Reach {
			// A group must not read what it has yet to store.
			if test := d.indices().Affine(distance).Text + " < way.Group"; !slices.Contains(short, test) {
				short = append(short, test)
			}
		}
		w.If(strings.Join(short, " || "), func() { w.Line("return ", d.call(d.plain, "lo", "hi", "c")) })
		w.Line("from, to := ", gotext.Call("way.Groups", "lo", "hi", d.alignment()))
		rest(first)
		several := "to-from > way.Size"
		if d.fallible() && len(d.overwritten()) > 0 {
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
	if d.shareable() {
		return d.levels
	}
	return 0
}

func (d *driver) writeBlocks() {
	w := &d.common
	d.job.begin(w)
	w.Line(fmt.Sprintf("blocks := scan.Blocks[%s, %s]{Kernel: job, Way: *way, Levels: %d, Backward: %t}",
		d.carry.name, d.sums, d.sharedLevels(), d.line.Backward))
	w.Line("c = blocks.Run(from, to, c)")
	if d.canFault() {
		w.Line("f.fault.Merge(job.f.fault)")
	}
}

func (d *driver) writeOneBlock() {
	w := &d.common
	finish, failed := d.call(inBuild+d.finish, "from", "to", "c"), "!ok"
	switch {
	case d.settles():
		w.Line("out, sums, ok := ", finish)
		w.Line("out, safe := ", d.call(d.settle, "from", "to", "c", "out", "&sums"))
		failed = "!ok || !safe"
	case d.fallible():
		w.Line("out, _, ok := ", finish)
	default:
		w.Line("c, _, _ = ", finish)
		return
	}
	w.If(failed, func() {
		w.Line("scan.Replayed()")
		w.Line("out = ", d.call(d.plain, "from", "to", "c"))
	})
	w.Line("c = out")
}

func (d *driver) settles() bool { return slices.ContainsFunc(d.list, (*stage).settles) }

// walked returns the addresses that move up through memory with the counter, those that are stored first.
func (d *driver) walked() []address {
	var addresses []address
	for _, statement := range d.body {
		if statement.Store {
			addresses = append(addresses, d.destination(statement))
		}
	}
	for _, statement := range d.body {
		for _, read := range d.memoryReads(statement.Value) {
			addresses = append(addresses, d.address(read))
		}
	}
	return slices.DeleteFunc(addresses, func(at address) bool {
		stride, regular := at.stride(d.line.Depth)
		return !regular || stride != 1
	})
}

// alignment returns the offset at lo of the array whose vectors should not straddle cache lines.
func (d *driver) alignment() string {
	if walked := d.walked(); len(walked) > 0 {
		return d.offsetAt(walked[0], "lo")
	}
	return "0"
}

// overwritten returns the statements that may store into an input.
func (d *driver) overwritten() []*schedule.Statement {
	inputs := d.schedule.System.WithRole(ir.Input)
	return slices.DeleteFunc(slices.Clone(d.body), func(s *schedule.Statement) bool {
		return !s.Store || !slices.ContainsFunc(inputs, func(input *ir.Variable) bool {
			return d.schedule.InPlace[schedule.Alias{Output: s.Variable.Name, Input: input.Name}]
		})
	})
}

func (d *driver) writeTable() {
	w := &d.common
	w.Line()
	w.Comment(fmt.Sprintf("%s says how each back end runs %s.", d.table, d.name))
	w.Block("var "+d.table+" = [...]scan.Way", func() {
		for backEnd, way := range d.ways {
			fields := spellWay(way.Way)
			if way.near != nil || way.Scattered || way.Threads > 0 {
				fields += ",\nCached: " + gotext.Int(d.Tuning.CachedBytes/max(d.bytesPerPoint(), 1))
			}
			if way.near != nil {
				fields += ", Near: &scan.Way{" + spellWay(*way.near) + "}"
			}
			w.Comment(capitalise(way.describe()) + ".")
			w.Line("scan.", backEnds[backEnd].Name, ": {", fields, "},")
		}
	})
	if len(d.list) == 0 {
		return
	}
	w.Line()
	w.Comment(fmt.Sprintf("%s holds the summaries of one block of %s.", d.sums, d.name))
	w.Block("type "+d.sums+" struct", func() {
		for _, s := range d.list {
			for _, fields := range s.parts {
				for k, field := range fields {
					w.Line(field, " ", s.blockSummary().Identity[k].Type.GoName())
				}
			}
			if s.peak != "" {
				w.Line(s.peak, " ", s.peakType().GoName())
			}
		}
	})
}

func spellWay(way scan.Way) string {
	if way.Least == 0 {
		return "Least: math.MaxInt"
	}
	var fields []string
	for _, field := range []struct {
		name  string
		value int
	}{
		{"Lanes", way.Lanes}, {"Least", way.Least}, {"Group", way.Group},
		{"Chunk", way.Chunk}, {"Size", way.Size}, {"Threads", way.Threads}, {"Shared", way.Shared}, {"Work", way.Work},
	} {
		if field.value != 0 {
			fields = append(fields, field.name+": "+gotext.Int(field.value))
		}
	}
	if way.Scattered {
		fields = append(fields, "Scattered: true")
	}
	if way.Bursts {
		fields = append(fields, "Bursts: true")
	}
	if way.OnlyShared {
		fields = append(fields, "OnlyShared: true")
	}
	return gotext.List(fields...)
}
