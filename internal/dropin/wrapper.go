package dropin

// The functions of F_scan.go. Each casts its arguments to the basic types, and tries its adapter.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/codegen/adapter"
	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/lang/loops"
	"github.com/scandetect/scandetect/lang/loops/golang"
)

// predeclared holds the names of Go's own that a drop-in may use.
var predeclared = strings.Fields(`len nil bool string byte rune int8 int16 int32 int64 int uint8 uint16 uint32 uint64 uint
	float32 float64 complex64 complex128`)

func (p *project) wrapperFile(dropIns []*dropIn) ([]byte, error) {
	for _, name := range predeclared {
		if p.taken[name] {
			return nil, fmt.Errorf("%s: the package declares its own %s, and a drop-in needs Go's", p.file.Path, name)
		}
	}
	f := p.newFile()
	for _, d := range dropIns {
		request, err := json.Marshal(d.Request)
		if err != nil {
			return nil, err
		}
		f.line("%s%s", requestMark, request)
	}
	for _, d := range dropIns {
		w := &wrapper{goFile: f, dropIn: d, locals: map[string]bool{}, renamed: map[string]string{}}
		w.declared = p.file.Go.Info.Defs[d.decl.Name].Type().(*types.Signature)
		w.write()
	}
	return f.finish()
}

type wrapper struct {
	*goFile
	*dropIn
	declared *types.Signature // with its type parameters
	locals   map[string]bool
	renamed  map[string]string // the name here of each of the original's parameters
	bridge   string
}

func (w *wrapper) typeParameters() []*types.TypeParam {
	return slices.Concat(slices.Collect(w.declared.RecvTypeParams().TypeParams()),
		slices.Collect(w.declared.TypeParams().TypeParams()))
}

func (w *wrapper) write() {
	w.bridge = w.support("bridge")
	header, call := w.signatureAndCall()
	w.line("")
	w.comment(w.doc())
	w.line("func %s {", header)
	for _, in := range w.instances {
		w.try(in)
	}
	if w.declared.Results().Len() > 0 {
		call = "return " + call
	}
	w.line("%s\n}", call)
}

// signatureAndCall returns the heading of the drop-in, and its call of the original. A parameter keeps its name unless
// that would hide something that the drop-in needs.
func (w *wrapper) signatureAndCall() (header, call string) {
	needed := map[string]bool{w.original: true, w.support(""): true}
	for result := range w.declared.Results().Variables() {
		maps.Copy(needed, identifiers(w.spell(result.Type())))
	}
	for _, name := range append(slices.Clip(predeclared), w.bridge) {
		needed[name] = true
	}
	var typeNames, typeList []string
	for _, parameter := range w.typeParameters() {
		needed[w.spell(parameter)], typeNames = true, append(typeNames, w.spell(parameter))
		typeList = append(typeList, w.spell(parameter)+" "+w.spell(parameter.Constraint()))
	}
	for _, in := range w.instances {
		_, globals := harness.Places(in.Function, in.Translation)
		maps.Copy(needed, identifiers(strings.Join(globals, " ")))
	}
	w.locals = needed

	var names, list []string
	for k, parameter := range harness.Parameters(w.declared) {
		name, spelt := w.declare(parameter, "arg"), w.spell(parameter.Type())
		if w.declared.Variadic() && k == len(harness.Parameters(w.declared))-1 {
			names, list = append(names, name+"..."), append(list, name+" ..."+strings.TrimPrefix(spelt, "[]"))
		} else {
			names, list = append(names, name), append(list, name+" "+spelt)
		}
	}
	header, call = w.fast, w.original
	if w.declared.Recv() != nil {
		header, call, names, list = "("+list[0]+") "+header, names[0]+"."+call, names[1:], list[1:]
	} else if typeList != nil {
		header, call = header+"["+strings.Join(typeList, ", ")+"]", call+"["+strings.Join(typeNames, ", ")+"]"
	}
	var results []string
	for result := range w.declared.Results().Variables() {
		if results = append(results, w.spell(result.Type())); result.Name() != "" {
			results[len(results)-1] = w.declare(result, "result") + " " + w.spell(result.Type())
		}
	}
	return fmt.Sprintf("%s(%s) (%s)", header, strings.Join(list, ", "), strings.Join(results, ", ")),
		fmt.Sprintf("%s(%s)", call, strings.Join(names, ", "))
}

func (w *wrapper) declare(v *types.Var, hint string) string {
	if v.Name() == "" || v.Name() == "_" {
		return fresh(hint, w.locals)
	}
	w.renamed[v.Name()] = fresh(v.Name(), w.locals)
	return w.renamed[v.Name()]
}

var rootName = regexp.MustCompile(`[^(*).]+`)

// here returns a place of the original, such as f.state or (*p), in the names that the drop-in has.
func (w *wrapper) here(expr string) string {
	at := rootName.FindStringIndex(expr)
	return expr[:at[0]] + cmp.Or(w.renamed[expr[at[0]:at[1]]], expr[at[0]:at[1]]) + expr[at[1]:]
}

// try writes the statement that returns what an instance's adapter gives, if it applies.
func (w *wrapper) try(in instance) {
	var tests, arguments, received []string
	for _, pointer := range in.NotNil {
		tests = append(tests, w.here(pointer)+" != nil")
	}
	for k, parameter := range w.typeParameters() {
		if basic, ok := in.TypeArgs[k].(*types.Basic); ok {
			tests = append(tests, fmt.Sprintf("%s.Alike[%s, %s]()", w.bridge, w.spell(parameter), basic))
		}
	}
	if large := w.isLarge(in); large != "" {
		tests = slices.Insert(tests, len(in.NotNil), large)
	}
	for k, place := range in.Places {
		arguments = append(arguments, w.argument(place, in.adapter.Arguments[k]))
	}
	locals := maps.Clone(w.locals)
	for range in.adapter.Results {
		received = append(received, fresh("out", locals))
	}
	ok := fresh("ok", locals)
	if len(tests) > 0 {
		w.line("if %s {", strings.Join(tests, " && "))
		defer w.line("}")
	}
	w.line("if %s := %s.%s(%s); %s {", strings.Join(append(slices.Clip(received), ok), ", "), w.support(""),
		in.adapter.Name, strings.Join(arguments, ", "), ok)
	w.line("return %s\n}", strings.Join(w.results(in, received), ", "))
}

// Below these sizes the original takes less time than the tests and the entry of the generated code.
const (
	longLine = 128
	longSide = 24 // of a loop nest
)

// isLarge returns the test that a call has enough work, or nothing if its size is fixed.
func (w *wrapper) isLarge(in instance) string {
	least := longLine
	for _, v := range in.Model.System.Variables {
		if len(v.Indices) > 1 {
			least = longSide
		}
	}
	var lengths, counts []string
	for _, place := range in.Places {
		v, expr := place.Variables[0], w.here(place.Expr)
		flat := slices.ContainsFunc(in.Model.Bindings, func(b loops.Binding) bool { return b.Variable == v && b.Flat })
		_, isArray := place.Type.Underlying().(*types.Array)
		switch {
		case isArray:
		case len(v.Bounds) == 2 && v.Bounds[1].Sized:
			lengths = append(lengths, fmt.Sprintf("len(%s) > 0 && len(%[1]s)*len(%[1]s[0]) >= %d", expr, longSide*longSide))
		case flat:
			lengths = append(lengths, fmt.Sprintf("len(%s) >= %d", expr, longSide*longSide))
		case len(v.Bounds) > 0:
			lengths = append(lengths, fmt.Sprintf("len(%s) >= %d", expr, least))
		case slices.ContainsFunc(in.Model.Parameters, func(p loops.Parameter) bool { return p.Argument == v }):
			counts = append(counts, fmt.Sprintf("%s >= %d", w.argument(place, adapter.Value{Parts: place.Variables}), least-1))
		}
	}
	if lengths == nil {
		lengths = counts
	}
	if len(lengths) > 1 {
		return "(" + strings.Join(lengths, " || ") + ")"
	}
	return strings.Join(lengths, "")
}

var basicNames = map[string]string{"byte": "uint8", "[]byte": "[]uint8", "rune": "int32", "[]rune": "[]int32"}

// cast converts a value between types with one layout. In a generic function only one instance has that layout.
func (w *wrapper) cast(text, from, to string) string {
	if cmp.Or(basicNames[from], from) == cmp.Or(basicNames[to], to) && w.typeParameters() == nil {
		return text
	}
	return fmt.Sprintf("%s.Cast[%s](%s)", w.bridge, to, text)
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.String
}

func (w *wrapper) argument(place golang.Place, v adapter.Value) string {
	text, from := w.here(place.Expr), w.spell(place.Type)
	if array, ok := place.Type.Underlying().(*types.Array); ok {
		if text, from = text+"[:]", "[]"+w.spell(array.Elem()); !place.Shared {
			// A copy may be written and may escape, and the original then still has its own.
			text = fmt.Sprintf("%s.Clone(%s)", w.bridge, text)
		}
	}
	switch {
	case isString(place.Type):
		return fmt.Sprintf("%s.Bytes(%s)", w.bridge, w.cast(text, from, "string"))
	case v.Stride > 0:
		return fmt.Sprintf("%s.Reslice[%s](%s)", w.bridge, strings.TrimPrefix(v.Type(), "[]"), text)
	case strings.HasPrefix(v.Type(), "*"):
		text, from = "&"+text, "*"+from
	}
	return w.cast(text, from, v.Type())
}

// results returns the Go for each result, given the names that hold what the adapter returned.
func (w *wrapper) results(in instance, received []string) (results []string) {
	values := in.adapter.Results
	for k, result := range in.Results {
		t, text := w.declared.Results().At(k).Type(), result.Expr
		switch {
		case result.Variables != nil:
			text, received, values = w.result(received[0], values[0], result.Type, t), received[1:], values[1:]
		case text != "nil" && text != `""`:
			from := in.Places[slices.IndexFunc(in.Places, func(p golang.Place) bool { return p.Expr == text })].Type
			text = w.here(text)
			if array, ok := from.Underlying().(*types.Array); ok {
				text, from = text+"[:]", types.NewSlice(array.Elem())
			}
			text = w.cast(text, w.spell(from), w.spell(t))
		}
		if result.Low != nil {
			text, received, values = fmt.Sprintf("%s[%s:%s]", text, received[0], received[1]), received[2:], values[2:]
		}
		results = append(results, text)
	}
	return results
}

// result converts a new value to its declared type, which is the instantiated one unless it has type parameters.
func (w *wrapper) result(text string, v adapter.Value, instantiated, declared types.Type) string {
	from := v.Type()
	_, isArray := instantiated.Underlying().(*types.Array)
	switch element := elementOf(declared); {
	case isString(instantiated):
		text, from = fmt.Sprintf("%s.String(%s)", w.bridge, text), "string"
	case v.Stride > 0:
		text, from = fmt.Sprintf("%s.Reslice[%s](%s)", w.bridge, w.spell(element), text), "[]"+w.spell(element)
	case isArray:
		text = w.cast(text, from, "[]"+w.spell(element))
	}
	if isArray {
		return fmt.Sprintf("%s(%s)", w.spell(declared), text)
	}
	return w.cast(text, from, w.spell(declared))
}
