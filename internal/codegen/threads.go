package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// job is a struct through which the runtime reaches a copy of the frame and the counters of the loops around it.
type job struct {
	name     string
	counters []string
}

func (s site) newJob(counters []string) job { return job{s.global("Job"), counters} }

// declare writes the type, which has some interface of the runtime, and the method that hands it to other threads.
func (j job) declare(w *gotext.Writer, f *frame, doc, kind string, fields ...string) {
	f.lends = true
	w.Line()
	w.Comment(j.name + " " + doc)
	w.Block("type "+j.name+" struct", func() {
		w.Line("f ", f.name)
		for _, field := range append([]string{ints(j.counters...)}, fields...) {
			if field != "" {
				w.Line(field)
			}
		}
	})
	w.Func("", j.method("Detach(loan *scan.Loan) "+kind), func() {
		w.Line("copied, detached := *job, new(", j.name, ")")
		w.Line("copied.f.lend(loan)")
		w.Line("*detached = copied")
		w.Line("return detached")
	})
}

// begin declares a job on the stack, where it may point to the caller's arrays.
func (j job) begin(w *gotext.Writer, more ...string) {
	w.Line("job := scan.Hide(&", j.name, "{", gotext.List(slices.Concat([]string{"*f"}, j.counters, more)...), "})")
}

func (j job) fields() []string {
	var fields []string
	for _, counter := range j.counters {
		fields = append(fields, "job."+counter)
	}
	return fields
}

// call returns a call of a method of the frame, from a method of the job.
func (j job) call(method string, args ...string) string {
	return gotext.Call(method, append(j.fields(), args...)...)
}

func (j job) method(signature string) string { return "(job *" + j.name + ") " + signature }

// runPrivately writes the method that runs one task on a frame of its own.
func (s site) runPrivately(j job, loop *schedule.Loop, args, call string) {
	w := s.g.common()
	w.Func("", j.method("Run("+args+") scan.Fault"), func() {
		if loop.Threading == schedule.Serial {
			w.Line("f := &job.f")
		} else {
			w.Line("f := job.f")
		}
		var taking gotext.Writer
		for _, name := range loop.Private {
			if a := s.plan.Memory.Array(name); !a.IsScalar() {
				taking.Line(s.field(a), " = ", take(a, "len("+s.field(a)+")"))
			}
		}
		w.WithScratch(&taking, func() { w.Line(call) })
		w.Line("return ", s.frame.fault("f"))
	})
}

func (s site) rowsName(loop *schedule.Loop) (name, what string) {
	statements := slices.Collect(loop.Statements())
	return s.frame.members.Name("rows" + gotext.Capitalise(gotext.Identifier(statements[0].Variable.Name))), plan.Subject(statements)
}

// spanOf returns the scan.Span for the rows from lo up to hi.
func (s site) spanOf(loop *schedule.Loop, rows span) string {
	fields := []string{"Lo: " + rows.lo, "Hi: " + rows.hi}
	if loop.Backward {
		fields = append(fields, "Backward: true")
	}
	if grain := s.grain(loop, rows); grain != "" {
		fields = append(fields, "Skip: "+s.skipped(loop, rows), "Grain: "+grain)
	}
	return "scan.Span{" + gotext.List(fields...) + "}"
}

func (s site) parallel(loop *schedule.Loop, rows span) {
	name, what := s.rowsName(loop)
	j, own := s.newJob(s.counters), span{"lo", "hi"}
	worthwhile := gotext.Call("scan.Worthwhile",
		append([]string{gotext.Int(s.leastSharedOf(loop)), "hi - lo"}, s.innerExtents(loop)...)...)
	s.w.Line("if lo, hi := ", rows.lo, ", ", rows.hi, "; ", worthwhile, " {")
	j.begin(s.w)
	s.w.Line(s.frame.fault("f"), ".Merge(scan.Parallel(job, ", s.spanOf(loop, own), "))")
	s.w.Line("} else {")
	s.w.Line(s.call(name, "lo", "hi"))
	s.w.Line("}")
	s.afterwards(func() {
		j.declare(s.g.common(), s.frame, "shares "+name+" among threads.", "scan.Rows")
		s.runPrivately(j, loop, "lo, hi int", j.call("f."+name, "lo", "hi"))
		doc := fmt.Sprintf("%s computes %s for lo <= %s < hi. Its iterations are independent.",
			name, what, loop.Name)
		s.method(doc, name, "("+ints(append(slices.Clip(s.counters), "lo", "hi")...)+")", func(body site) {
			body.wholeRows(loop, own)
		})
	})
}

// leastSharedOf returns the fewest points of a nest that repay threads, which is more if each is little work.
func (s site) leastSharedOf(loop *schedule.Loop) int {
	const heavy, lightest = 32, 4 // operations
	heaviest := lightest
	for statement := range loop.Statements() {
		heaviest = max(heaviest, vectorize.Operations(ir.Nodes(statement.Value)))
	}
	return heavy / min(heaviest, heavy) * s.options.Tuning.MinShared
}

// innerExtents estimates the work in one iteration of a loop, by the box around its deepest statement.
func (s site) innerExtents(loop *schedule.Loop) []string {
	deepest := slices.MaxFunc(slices.Collect(loop.Statements()), func(a, b *schedule.Statement) int {
		return a.Domain.Dims() - b.Domain.Dims()
	})
	all := deepest.Domain
	for statement := range loop.Statements() {
		if statement.Variable == deepest.Variable && statement.Domain.Dims() == all.Dims() {
			all = all.Union(statement.Domain)
		}
	}
	var extents []string
	for _, bounds := range all.Simplify().Box()[loop.Depth+1:] {
		extents = append(extents, s.span(bounds).length())
	}
	return extents
}
