// Package adapter writes the Go that stands between loop code's own arguments and the function generated for its model.
//
// An adapter takes slices, matrices and pointers of the basic types. It tests all that the model assumes, and reports
// false, with every argument as it was, unless it has done just what the loop code would.
package adapter

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Bridge holds the folder bridge, which becomes part of the runtime of a module that has adapters.
//
//go:embed bridge
var Bridge embed.FS

// Value is an argument or a result: one variable of the loop code, or the parts of a complex one.
type Value struct {
	Parts []*loops.Variable

	Shared   bool            // a scalar argument that is passed by its address
	Stride   int64           // if not 0, an array of arrays of this many numbers, which is passed flat
	Capacity *loops.Variable // of a result that is a slice: an int result that says what it was made with

	Weighed bool // the argument is copied, and at some sizes that would take far longer than the loops do
	Cloned  bool // the result began as a copy, so Go has rounded that capacity up
	Several bool // it is appended to several elements at a time, so it must not outgrow that capacity
}

// Type returns the type that an adapter has for the value.
func (v Value) Type() string {
	if v.Shared && v.rank() == 0 {
		return "*" + v.element()
	}
	return strings.Repeat("[]", v.rank()) + v.element()
}

func (v Value) rank() int {
	if v.Stride > 0 {
		return 1
	}
	return len(v.Parts[0].Bounds)
}

func (v Value) element() string {
	if len(v.Parts) == 2 {
		return fmt.Sprint("complex", 2*v.Parts[0].Type.Bits())
	}
	return v.Parts[0].Type.GoName()
}

// Function describes an adapter. It returns the results, then whether it ran.
type Function struct {
	Name               string
	Model              *loops.Model
	Arguments, Results []Value

	// System is that of the model, perhaps with outputs that leave some of their box alone, and without the inputs that
	// nothing then reads. Callee is the function generated for it.
	System *ir.System
	Callee string

	// CopiesRows says that the gain outweighs copying a matrix whose rows do not follow one another in memory.
	CopiesRows bool

	// Keeps holds the arguments of which the loop code may leave some element alone. Staged holds those that the callee
	// cannot be trusted to store in: it computes into other memory, and only what has changed is stored afterwards.
	Keeps, Staged map[*loops.Variable]bool

	// Declines is a Go condition, or nothing, under which the loop code had better run. It may use package scan.
	Declines string

	// OnlyOnThreads names the back ends that gain only on threads, which take at least LeastShared elements.
	OnlyOnThreads []string
	LeastShared   int
}

// Write returns a file that holds an adapter, for the package that options name.
func Write(f Function, options codegen.Options) (_ []byte, err error) {
	defer poly.Catch(&err)
	a := &adapter{
		Function: f, variables: f.System.ByName(), params: map[string]string{}, spellings: map[string]string{},
		sizes: map[string]string{}, scope: gotext.NewScope("scan", "bridge", "math", "scratch", "spans", "ok", "err", f.Callee),
	}
	var arguments, results []string
	for _, v := range f.Arguments {
		a.arguments = append(a.arguments, a.newValue(v))
		arguments = append(arguments, a.arguments[len(arguments)].name+" "+v.Type())
	}
	for _, v := range f.Results {
		a.results = append(a.results, a.newValue(v))
		results = append(results, a.results[len(results)].name+" "+v.Type())
	}
	doc := fmt.Sprintf("%s does what the loop code %s does, or else reports false and changes nothing.",
		f.Name, f.System.Name)
	a.Func(doc, gotext.Call(f.Name, arguments...)+" "+gotext.Call("", append(results, "ok bool")...), a.body)
	if a.err != nil {
		return nil, a.err
	}
	imports := [][]string{{"math"}, {options.ImportPath + "/bridge", options.ImportPath + "/internal/scan"}}
	return gotext.File(codegen.Header+"\n", options.Package, imports, a.String())
}

type adapter struct {
	Function
	gotext.Writer
	scope              *gotext.Scope
	arguments, results []*value
	variables          map[string]*ir.Variable
	params             map[string]string // the Go for each parameter
	spellings          map[string]string // the Go for each input and output of the system
	sizes              map[string]string // the variable that holds each
	err                error

	usesScratch bool
}

// value is a Value while its adapter is being written.
type value struct {
	Value
	name     string
	bindings []loops.Binding // for each part
	cells    []string        // the size of each part's box
	extents  []string        // of the box of a matrix
}

func (a *adapter) newValue(v Value) *value {
	made := &value{Value: v, name: a.scope.Name(strings.TrimSuffix(v.Parts[0].Name, ".1"))}
	for _, part := range v.Parts {
		made.bindings = append(made.bindings, a.binding(part))
	}
	return made
}

func (a *adapter) binding(v *loops.Variable) loops.Binding {
	k := slices.IndexFunc(a.Model.Bindings, func(b loops.Binding) bool { return b.Variable == v })
	return a.Model.Bindings[k]
}

func (v *value) written() bool {
	return slices.ContainsFunc(v.bindings, func(b loops.Binding) bool { return b.Output != nil })
}

// part returns the Go for a part of a scalar argument.
func (v *value) part(k int) string {
	whole := v.name
	if v.Shared {
		whole = "(*" + whole + ")"
	}
	if len(v.Parts) == 2 {
		return gotext.Call([]string{"real", "imag"}[k], whole)
	}
	return whole
}

func (a *adapter) declare(hint, text string) string {
	name := a.scope.Name(hint)
	a.Line(name, " := ", text)
	return name
}

func (a *adapter) declineIf(tests ...string) { a.Guard("return", tests...) }

func (a *adapter) body() {
	a.declineIf("scan.Narrow", "bridge.Racing")
	if a.Declines != "" {
		a.declineIf(a.Declines)
	}
	a.checkParams()
	for _, v := range slices.Concat(a.arguments, a.results) {
		a.checkBox(v)
	}
	a.checkThreads()
	var finish gotext.Writer // what follows a call that went well
	rest := a.Divert(func() {
		a.checkOverlaps()
		for _, v := range a.arguments {
			a.prepareArgument(v, &finish)
		}
		for _, v := range a.results {
			a.prepareResult(v, &finish)
		}
		a.call()
	})
	if a.usesScratch {
		a.Line("var scratch scan.Scratch")
		a.Line("defer scratch.Release()")
	}
	a.Append(rest)
	a.Append(&finish)
	a.Line("ok = true")
	a.Line("return")
}

func (a *adapter) call() {
	var arguments, results []string
	for _, param := range a.System.Params {
		arguments = append(arguments, a.params[param])
	}
	for _, v := range slices.Concat(a.System.WithRole(ir.Input), a.System.WithRole(ir.Output)) {
		switch spelling, wanted := a.spellings[v.Name]; {
		case v.Role == ir.Input || len(v.Indices) > 0:
			arguments = append(arguments, spelling)
		case wanted:
			results = append(results, spelling)
		default:
			results = append(results, "_")
		}
	}
	a.Line(gotext.List(append(results, "err")...), " := ", gotext.Call(a.Callee, arguments...))
	a.declineIf("err != nil")
}
