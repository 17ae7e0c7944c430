package codegen

import (
	"fmt"
	"strconv"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

// frame is the struct that holds one call's parameters and arrays. Every loop is one of its methods, and each thread has
// its own copy.
type frame struct {
	name    string
	members *gotext.Scope
	params  map[string]string // the field for each parameter, bound and shift
	ints    []string          // those, in order
	arrays  []*memory.Array
	fields  map[*memory.Array]string
	carries []*carry

	wrapper string // the type for methods that differ between builds, once there is one
	faults  bool   // something can raise a run-time error
	lends   bool   // some job hands the frame to other threads
	wide    bool   // some index has a constant that a 32-bit int cannot hold
}

func newFrame(p *plan.Function, name string, members *gotext.Scope) *frame {
	f := &frame{
		name: name, members: members, params: map[string]string{}, arrays: p.Memory.Arrays, fields: map[*memory.Array]string{},
	}
	for _, own := range []string{"inPlace", "run", "lend", "lent", "inBuild"} {
		members.Name(own)
	}
	param := func(name, hint string) {
		f.params[name] = members.Name(hint)
		f.ints = append(f.ints, f.params[name])
	}
	for _, name := range p.Schedule.System.Params {
		param(name, name)
	}
	for _, a := range f.arrays {
		f.fields[a] = members.Name(a.Name)
	}
	for _, bound := range p.Memory.Bounds {
		param(bound.Param, f.fields[bound.Array]+map[bool]string{false: "Lo", true: "Hi"}[bound.Upper])
	}
	for _, shift := range p.Shifts {
		param(shift.Param, "shift")
	}
	return f
}

func (f *frame) declare(w *gotext.Writer, function string) {
	w.Line()
	w.Comment(fmt.Sprintf("%s holds the arguments and temporaries of one call of %s.", f.name, function))
	w.Block("type "+f.name+" struct", func() {
		for _, field := range f.ints {
			w.Line(field, " int")
		}
		for _, a := range f.arrays {
			w.Line(f.fields[a], " ", fieldType(a))
		}
		w.Line()
		w.Line("inPlace bool // an output is in the place of an input")
		if f.lends {
			w.Line("lent bool // the arrays may go to other threads")
		}
		if f.faults {
			w.Line("fault scan.Fault")
		}
	})
	if f.lends {
		f.writeLend(w)
	}
	for _, c := range f.carries {
		c.declare(w)
	}
}

func (f *frame) writeLend(w *gotext.Writer) {
	w.Func("lend makes the caller's arrays fit for other threads.", f.method("lend(loan *scan.Loan)"), func() {
		w.If("f.lent", func() { w.Line("return") })
		w.Line("f.lent = true")
		for _, a := range f.arrays {
			if field := "f." + f.fields[a]; a.Role != ir.Local && !a.IsScalar() {
				w.Line(field, " = ", gotext.Call("scan.Lend", "loan", field, strconv.FormatBool(a.Role == ir.Output)))
			}
		}
	})
}

// fault returns the field that takes run-time errors, in the frame that some Go names.
func (f *frame) fault(holder string) string {
	f.faults = true
	return holder + ".fault"
}

// method returns the start of a method's signature.
func (f *frame) method(name string) string { return "(f *" + f.name + ") " + name }

func (f *frame) fieldsOf(arrays []*memory.Array) (names []string) {
	for _, a := range arrays {
		names = append(names, f.fields[a])
	}
	return names
}

func fieldType(a *memory.Array) string {
	if a.IsScalar() {
		return a.Type.GoName()
	}
	return "[]" + a.Type.GoName()
}
