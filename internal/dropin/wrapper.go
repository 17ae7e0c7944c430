package dropin

// The functions of F_scan.go. Each casts its arguments to the basic types, and tries its adapter.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/origin/stamp"
)

// predeclared holds the names of Go's own that a drop-in may use.
var predeclared = strings.Fields(`len nil false bool string byte rune int8 int16 int32 int64 int uint8 uint16 uint32
	uint64 uint float32 float64 complex64 complex128`)

func (p *project) wrapperFile(dropIns []*dropIn, basis *basis) ([]byte, error) {
	for _, name := range predeclared {
		if p.taken[name] {
			return nil, fmt.Errorf("%s: the package declares its own %s, and a drop-in needs Go's", p.file.Path, name)
		}
	}
	f := p.newFile()
	for _, d := range dropIns {
		if err := writeMarked(f, requestMark, d.Request); err != nil {
			return nil, err
		}
	}
	for _, d := range dropIns {
		f.writeDropIn(d)
	}
	f.noteFusing(dropIns)
	f.assertConstants(dropIns)
	for _, s := range basis.stamps {
		f.line("")
		if err := writeMarked(f, stamp.Mark, s); err != nil {
			return nil, err
		}
	}
	return f.finish()
}

func writeMarked[T Request | *stamp.Stamp](f *goFile, mark string, record T) error {
	encoded, err := json.Marshal(record)
	f.line("%s%s", mark, encoded)
	return err
}

// plainFile returns drop-ins that only call the originals.
func (p *project) plainFile(dropIns []*dropIn) ([]byte, error) {
	f := p.newFile()
	for _, d := range dropIns {
		plain := *d
		plain.instances = nil
		f.writeDropIn(&plain)
	}
	return f.finish()
}

func (f *goFile) writeDropIn(d *dropIn) {
	w := &wrapper{goFile: f, dropIn: d, locals: map[string]bool{}, renamed: map[string]string{}}
	w.declared = f.file.Go.Info.Defs[d.decl.Name].Type().(*types.Signature)
	w.write()
}

type wrapper struct {
	*goFile
	dropIn   *dropIn
	declared *types.Signature // with its type parameters
	locals   map[string]bool
	renamed  map[string]string // the name here of each of the original's parameters
	bridge   string

	typeNames []string // of its type parameters
}

func (w *wrapper) typeParameters() []*types.TypeParam {
	return slices.Concat(slices.Collect(w.declared.RecvTypeParams().TypeParams()),
		slices.Collect(w.declared.TypeParams().TypeParams()))
}

// spell gives a type of the signature as it is written, since an array's length may be that of a word. A type parameter
// that is blank there has a name here.
func (w *wrapper) spell(t types.Type) string {
	if k := slices.IndexFunc(w.typeParameters(), func(p *types.TypeParam) bool { return p == t }); k >= 0 {
		return w.typeNames[k]
	}
	for node := range ast.Preorder(w.dropIn.decl.Type) {
		if array, ok := node.(*ast.ArrayType); ok && w.file.Go.Info.TypeOf(array) == t {
			return w.written(array)
		}
	}
	return w.goFile.spell(t)
}

func (w *wrapper) write() {
	w.bridge = w.support("scan")
	h := w.heading()
	w.line("")
	w.comment(w.dropIn.doc())
	w.line("func %s {", h.declaration)
	if test := w.inlinableTest(h); test != "" {
		w.writeInlinable(h, test)
		return
	}
	for _, in := range w.dropIn.instances {
		w.try(in, w.isLarge(in))
	}
	w.line("%s\n}", h.returning(h.callOfOriginal))
}

// inlinableTest returns the test for a large call, if the drop-in is simple enough for writeInlinable.
func (w *wrapper) inlinableTest(h heading) string {
	if len(w.dropIn.instances) != 1 || w.typeParameters() != nil || w.isLarge(w.dropIn.instances[0]) == "" {
		return ""
	}
	test := strings.Join(append(w.notNil(w.dropIn.instances[0]), w.isLarge(w.dropIn.instances[0])), " && ")
	const budget = 32 // what is left of Go's, after two calls of parameters
	if 3*len(h.names)+6*(1+strings.Count(test, "&&")+strings.Count(test, "||")) > budget {
		return ""
	}
	return test
}

// writeInlinable ends a drop-in in such a way that, on short inputs, its callers reach the original with no call between.
func (w *wrapper) writeInlinable(h heading, test string) {
	stem := strings.TrimSuffix(load.PlainName(strings.ReplaceAll(w.dropIn.Func, ".", "")), "Plain")
	choose, long := fresh(stem+"BySize", w.taken, w.locals, w.names), fresh(stem+"Long", w.taken, w.locals, w.names)
	list, arguments := strings.Join(h.parameters, ", "), strings.Join(h.names, ", ")
	original := harness.Value(w.dropIn.instances[0].Function, w.dropIn.original)
	w.line("%s\n}\n", h.returning(fmt.Sprintf("%s(%s, %s, %s)", choose, original, long, arguments)))

	first, second := fresh("short", w.locals), fresh("long", w.locals)
	w.line("// %s takes the functions as parameters, as Go then inlines it, and them in turn.", choose)
	w.line("func %s(%s, %s func(%s) (%s), %[4]s) (%s) {", choose, first, second, list, h.results)
	if w.line("if %s {\n%s", test, h.returning(second+"("+arguments+")")); h.results == "" {
		w.line("return")
	}
	w.line("}\n%s\n}\n", h.returning(first+"("+arguments+")"))

	w.line("func %s(%s) (%s) {", long, list, h.results)
	w.try(w.dropIn.instances[0], "")
	w.line("%s\n}", h.returning(h.callOfOriginal))
}

// heading is the parts of a drop-in's signature, as Go.
type heading struct {
	declaration, callOfOriginal, results string
	names, parameters                    []string // the receiver first
}

func (h heading) returning(call string) string {
	if h.results == "" {
		return call
	}
	return "return " + call
}

// heading keeps the name of each parameter, unless that would hide something that the drop-in needs.
func (w *wrapper) heading() (h heading) {
	needed := map[string]bool{w.dropIn.original: true, w.support(""): true}
	for _, parameter := range w.typeParameters() {
		w.typeNames = append(w.typeNames, parameter.Obj().Name())
		needed[parameter.Obj().Name()] = true
	}
	for k, name := range w.typeNames {
		if name == "_" {
			w.typeNames[k] = fresh("T", needed, w.taken, w.names)
		}
	}
	if w.declared.Recv() != nil {
		maps.Copy(needed, identifiers(w.spell(w.declared.Recv().Type())))
	}
	for result := range w.declared.Results().Variables() {
		maps.Copy(needed, identifiers(w.spell(result.Type())))
	}
	for _, name := range append(slices.Clip(predeclared), w.bridge) {
		needed[name] = true
	}
	typeList := w.writtenTypes(w.dropIn.decl.Type.TypeParams)
	for k := range typeList {
		typeList[k] = w.typeNames[k] + " " + typeList[k]
	}
	for _, in := range w.dropIn.instances {
		_, globals := harness.Places(in.Function, in.Translation)
		maps.Copy(needed, identifiers(strings.Join(globals, " ")))
	}
	w.locals = needed

	var names, list []string
	for k, spelt := range w.writtenTypes(w.dropIn.decl.Recv, w.dropIn.decl.Type.Params) {
		name := w.declare(harness.Parameters(w.declared)[k], "arg")
		if k == 0 && w.declared.RecvTypeParams().Len() > 0 {
			generic, _, _ := strings.Cut(strings.NewReplacer("(", "", ")", "").Replace(spelt), "[")
			spelt = generic + "[" + strings.Join(w.typeNames, ", ") + "]"
		}
		if list = append(list, name+" "+spelt); strings.HasPrefix(spelt, "...") {
			name += "..."
		}
		names = append(names, name)
	}
	h.names, h.parameters = names, list
	header, call := w.dropIn.fast, w.dropIn.original
	if w.declared.Recv() != nil {
		header, call, names, list = "("+list[0]+") "+header, names[0]+"."+call, names[1:], list[1:]
	} else if typeList != nil {
		header, call = header+"["+strings.Join(typeList, ", ")+"]", call+"["+strings.Join(w.typeNames, ", ")+"]"
	}
	results := w.writtenTypes(w.dropIn.decl.Type.Results)
	for k := range results {
		if result := w.declared.Results().At(k); result.Name() != "" {
			results[k] = w.declare(result, "result") + " " + results[k]
		}
	}
	h.results = strings.Join(results, ", ")
	h.declaration = fmt.Sprintf("%s(%s) (%s)", header, strings.Join(list, ", "), h.results)
	h.callOfOriginal = fmt.Sprintf("%s(%s)", call, strings.Join(names, ", "))
	return h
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

func (w *wrapper) notNil(in instance) (tests []string) {
	for _, pointer := range in.NotNil {
		tests = append(tests, w.here(pointer)+" != nil")
	}
	return tests
}

// try writes the statement that returns what an instance's adapter gives, if the call is large and that applies.
func (w *wrapper) try(in instance, large string) {
	var arguments, received []string
	tests := w.notNil(in)
	if large != "" {
		tests = append(tests, large)
	}
	for k, parameter := range w.typeParameters() {
		if basic, ok := in.TypeArgs[k].(*types.Basic); ok {
			tests = append(tests, fmt.Sprintf("%s.Alike[%s, %s]()", w.bridge, w.spell(parameter), basic))
		}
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
