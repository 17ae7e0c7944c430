// Package streamtype writes the type that takes a system's data chunk by chunk. All that it computes, the function for
// one block does; the type keeps the carry, and counts rows.
package streamtype

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

//go:embed saved/saved.go
var savedSource string

// Runtime returns the package that encodes saved states, by its path from generated code.
func Runtime() codegen.File {
	return codegen.File{Path: "internal/saved/saved.go", Text: []byte(codegen.Header + "\n\n" + savedSource)}
}

// streamType is the state of writing one.
type streamType struct {
	*chunk.Cut
	w           gotext.Writer
	name, block string
	scope       *gotext.Scope
	names       map[string]string // for each parameter and variable: its field, or its argument, or both

	params                           []string       // those that the constructor takes
	settings, fed                    []*ir.Variable // the inputs that the constructor takes, and those that Push does
	streamed, tables, results        []*ir.Variable // the outputs: of Push, and the arrays and scalars of Finish alone
	open, ragged, pushLags, endsLate bool
}

// Generate writes a type for a cut that runs forwards, given the variants of its block.
func Generate(cut *chunk.Cut, block []codegen.Variant, options codegen.Options) (p *codegen.Package, err error) {
	defer poly.Catch(&err)
	if cut.Backward {
		return nil, errors.New("a system that runs backwards has no stream type")
	}
	t := newStreamType(cut, cmp.Or(options.Function, codegen.FunctionName(cut.Source.Name))+"Stream")
	options.Function = t.block
	options.Disjoint = map[string]bool{}
	for _, c := range cut.Carries {
		options.Disjoint[c.Before.Name], options.Disjoint[c.After.Name] = true, true
	}
	if p, err = codegen.GenerateVariants(block, options); err != nil {
		return nil, err
	}
	t.declare()
	t.writeConstructor()
	t.writePush()
	t.writeFinish()
	t.writeSaving()
	own := options.ImportPath + "/internal"
	text, err := gotext.File(codegen.Header+"\n", options.Package,
		[][]string{{"errors", "slices"}, {own + "/saved", own + "/scan"}}, t.w.String())
	p.Function = t.name
	p.Files = append(p.Files, codegen.File{Path: strings.ToLower(t.name) + "_scan.go", Text: text})
	p.Runtime = append(p.Runtime, Runtime())
	return p, err
}

func newStreamType(cut *chunk.Cut, name string) *streamType {
	t := &streamType{Cut: cut, name: name, block: gotext.Uncapitalise(name) + "Block", names: map[string]string{}}
	t.scope = gotext.NewScope("errors", "slices", "saved", "scan", "s", "c", "err", "at", "lo", "hi", "rows", "want",
		"start", "fields", "scratch", "Push", "Finish", "Reset", "MarshalBinary", "UnmarshalBinary", t.block, t.name)
	t.open = cut.NeedsLength == nil
	for _, param := range cut.Source.Params {
		if t.names[param] = t.scope.Name(param); param != cut.Length || !t.open {
			t.params = append(t.params, param)
		}
	}
	for _, v := range slices.Concat(cut.Block.WithRole(ir.Input), cut.Block.WithRole(ir.Output)) {
		t.names[v.Name] = t.scope.Name(v.Name)
	}
	for _, v := range cut.Source.WithRole(ir.Input) {
		if _, streamed := cut.Streams[v.Name]; streamed {
			t.fed = append(t.fed, v)
			t.ragged = t.ragged || !cut.Streams[v.Name].Rows.Equal(t.length())
		} else {
			t.settings = append(t.settings, v)
		}
	}
	for _, v := range cut.Source.WithRole(ir.Output) {
		if s, streamed := cut.Streams[v.Name]; streamed {
			t.streamed = append(t.streamed, v)
			t.pushLags = t.pushLags || !s.Lag.Equal(poly.Const(0)) || !t.never(poly.Lt(s.Rows, t.length()))
			t.endsLate = t.endsLate || !t.never(poly.Gt(s.Lag.Add(s.Rows), t.length()))
		} else if v.Domain.Dims() > 0 {
			t.tables = append(t.tables, v)
		} else {
			t.results = append(t.results, v)
		}
	}
	t.endsLate = t.endsLate || t.ragged && len(t.streamed) > 0
	return t
}

func (t *streamType) never(c poly.Constraint) bool { return t.Source.Context.With(c).IsEmpty() }

// length returns the rows that the caller gives in all: those of the first input, or else the steps.
func (t *streamType) length() poly.Expr {
	if len(t.fed) == 0 {
		return t.Steps
	}
	return t.Streams[t.fed[0].Name].Rows
}

// sizes spells parameters as fields, except for a length that is left open, which is a variable.
func (t *streamType) sizes() gotext.Indices {
	return gotext.Indices{Param: func(name string) string {
		if name == t.Length && t.open {
			return t.names[name]
		}
		return "s." + t.names[name]
	}}
}

func (t *streamType) size(e poly.Expr) string { return t.sizes().Affine(e).Text }

// cells spells the number of elements in the box of a variable, from some index on.
func (t *streamType) cells(v *ir.Variable, from int) string {
	var extents []string
	for _, interval := range v.Domain.Box()[from:] {
		extents = append(extents, gotext.Length(t.sizes().Span(interval)))
	}
	if len(extents) == 0 {
		return "1"
	}
	return gotext.Call("scan.Cells", extents...)
}

func goTypeOf(v *ir.Variable) string {
	if v.Domain.Dims() == 0 {
		return v.Type.GoName()
	}
	return "[]" + v.Type.GoName()
}

func (t *streamType) typed(lists ...[]*ir.Variable) (declarations []string) {
	for _, v := range slices.Concat(lists...) {
		declarations = append(declarations, t.names[v.Name]+" "+goTypeOf(v))
	}
	return declarations
}

func (t *streamType) typedParams() (declarations []string) {
	for _, param := range t.params {
		declarations = append(declarations, t.names[param]+" int")
	}
	return declarations
}

func (t *streamType) carried() (before, after []*ir.Variable) {
	for _, c := range t.Carries {
		before, after = append(before, c.Before), append(after, c.After)
	}
	return before, after
}

func (t *streamType) field(v *ir.Variable) string { return "s." + t.names[v.Name] }

func (t *streamType) method(name string, args, results []string) string {
	return "(s *" + t.name + ") " + gotext.Call(name, args...) + " " + gotext.Call("", append(results, "err error")...)
}

func (t *streamType) fail(condition, err string, results ...string) {
	t.w.If(condition, func() { t.w.Line("return ", gotext.List(append(slices.Clip(results), err)...)) })
}

func (t *streamType) declare() {
	t.w.Comment(fmt.Sprintf("%s computes the system %q a chunk of rows at a time. Make one with New%[1]s or "+
		"UnmarshalBinary. It is not safe for concurrent use.", t.name, t.Source.Name))
	before, after := t.carried()
	t.w.Block("type "+t.name+" struct", func() {
		t.w.Line("at int // the rows so far")
		for _, field := range append(t.typedParams(), t.typed(t.settings, before, after, t.tables)...) {
			t.w.Line(field)
		}
	})
	t.w.Line()
}

// assumeEndless declares the length, if it is open, as one that no stream reaches.
func (t *streamType) assumeEndless() {
	if t.open {
		t.w.Line(t.names[t.Length], " := scan.MaxCells / 2")
	}
}

// call spells a call of the block, given the argument for each array that is not a field.
func (t *streamType) call(lo, hi string, given map[string]string) string {
	var args []string
	for _, param := range t.Source.Params {
		args = append(args, t.sizes().Param(param))
	}
	args = append(args, lo, hi)
	for _, v := range slices.Concat(t.Block.WithRole(ir.Input), t.Block.WithRole(ir.Output)) {
		if _, streamed := t.Streams[v.Name]; streamed {
			args = append(args, cmp.Or(given[v.Name], "nil"))
		} else if v.Role == ir.Input || v.Domain.Dims() > 0 {
			args = append(args, cmp.Or(given[v.Name], t.field(v)))
		}
	}
	return gotext.Call(t.block, args...)
}

// callForError calls the block and drops its scalar results.
func (t *streamType) callForError(lo, hi string, given map[string]string) {
	t.w.Line(strings.Repeat("_, ", len(t.results)), "err = ", t.call(lo, hi, given))
}

func (t *streamType) checkParams(results ...string) {
	context := t.Source.Context.Simplify()
	if allowed := t.sizes().Condition(context); allowed != "" {
		t.fail("!("+allowed+")", gotext.BrokenContext(context), results...)
	}
}

func (t *streamType) writeConstructor() {
	w := &t.w
	doc := fmt.Sprintf("New%s returns a stream that has had no rows.", t.name)
	if !t.open {
		doc += fmt.Sprintf(" It needs %s from the start, since %v.", t.names[t.Length], t.NeedsLength)
	}
	signature := gotext.Call("New"+t.name, append(t.typedParams(), t.typed(t.settings)...)...)
	w.Func(doc, signature+" (*"+t.name+", error)", func() {
		w.Line("s := new(", t.name, ")")
		for _, param := range t.params {
			w.Line("s.", t.names[param], " = ", t.names[param])
		}
		for _, v := range t.settings {
			if value := t.names[v.Name]; v.Domain.Dims() == 0 {
				w.Line(t.field(v), " = ", value)
			} else {
				w.Line(t.field(v), " = slices.Clone(", value, ")")
			}
		}
		t.fail("err := s.start(); err != nil", "err", "nil")
		w.Line("return s, nil")
	})
	before, after := t.carried()
	w.Func("start makes the arrays that the stream lacks, and checks it with a block of no rows.",
		t.method("start", nil, nil), func() {
			t.assumeEndless()
			t.checkParams()
			for _, v := range slices.Concat(t.fed[:min(1, len(t.fed))], t.streamed) {
				if v.Domain.Dims() > 1 {
					t.fail(t.cells(v, 1)+" <= 0", gotext.NewError("the rows of "+v.Name+" are empty, or too large"))
				}
			}
			for _, v := range slices.Concat(before, after, t.tables) {
				w.If(t.field(v)+" == nil", func() {
					w.Line("want := ", t.cells(v, 0))
					t.fail("want < 0", gotext.Call("scan.TooLarge", strconv.Quote(v.Source)))
					w.Line(t.field(v), " = make(", goTypeOf(v), ", want)")
				})
			}
			t.callForError("s.at", "s.at", nil)
			w.Line("return err")
		})
	w.Func("Reset takes the stream back to its start.", "(s *"+t.name+") Reset()", func() {
		w.Line("s.at = 0")
		for _, v := range before {
			w.Line("clear(", t.field(v), ")")
		}
	})
}

// countRows declares the rows of a chunk, and returns the arguments that hold it.
func (t *streamType) countRows(results []string) map[string]string {
	given := map[string]string{}
	for _, v := range t.fed {
		given[v.Name] = t.names[v.Name]
	}
	if len(t.fed) == 0 {
		t.fail("rows < 0 || rows > scan.MaxCells", gotext.NewError("the number of rows is out of range"), results...)
	} else if first := t.fed[0]; first.Domain.Dims() == 1 {
		t.w.Line("rows := len(", t.names[first.Name], ")")
	} else {
		t.w.Line("rows := len(", t.names[first.Name], ") / ", t.cells(first, 1))
	}
	return given
}

// counts returns the names for how many elements of each streamed output a call fills, and their declarations.
func (t *streamType) counts() (names, declarations []string) {
	scope := t.scope.Inner()
	for _, v := range t.streamed {
		name := scope.Name(t.names[v.Name] + "Filled")
		names, declarations = append(names, name), append(declarations, name+" int")
	}
	return names, declarations
}

// cutOutputs sets the counts for the steps from s.at up to hi, and passes only that much of each output.
func (t *streamType) cutOutputs(given map[string]string, counts, failed []string) {
	for k, v := range t.streamed {
		s, name := t.Streams[v.Name], t.names[v.Name]
		done := func(step string) string {
			return fmt.Sprintf("max(min(%s-(%s), %s), 0)", step, t.size(s.Lag), t.size(s.Rows))
		}
		count := done("hi") + " - " + done("s.at")
		if v.Domain.Dims() > 1 {
			count = "(" + count + ") * " + t.cells(v, 1)
		}
		t.w.Line(counts[k], " = ", count)
		t.fail("len("+name+") < "+counts[k],
			gotext.Call("scan.WrongLength", strconv.Quote(v.Name), "len("+name+")", counts[k]), failed...)
		given[v.Name] = name + "[:" + counts[k] + "]"
	}
}

// callApart writes a call of the block. An output that falls behind covers only part of an input whose place it takes,
// which the block refuses, so that input is copied first.
func (t *streamType) callApart(given map[string]string, call func()) {
	var copying gotext.Writer
	for _, input := range t.fed {
		var overlaps []string
		for _, output := range t.streamed {
			if output.Type == input.Type && given[input.Name] != "" && given[output.Name] != "" {
				overlaps = append(overlaps, gotext.Call("scan.Overlap", given[output.Name], given[input.Name]))
			}
		}
		if name := given[input.Name]; len(overlaps) > 0 {
			copying.If(strings.Join(overlaps, " || "), func() {
				copying.Line(name, " = scan.Copy(&scratch, ", name, ")")
			})
		}
	}
	t.w.WithScratch(&copying, call)
}

func zeros(count int) []string { return slices.Repeat([]string{"0"}, count) }

func (t *streamType) writePush() {
	doc := "Push takes the next rows, as many of each input, and fills as many of each output."
	args := t.typed(t.fed, t.streamed)
	if len(t.fed) == 0 {
		doc, args = "Push computes the next rows.", append([]string{"rows int"}, args...)
	}
	var counts, declarations []string
	if t.pushLags {
		counts, declarations = t.counts()
		doc += " An output may fall behind, so it returns how many elements it filled at the start of each."
	}
	doc += " There may be any number of rows, zero too. After an error the stream is as it was."
	t.w.Func(doc, t.method("Push", args, declarations), func() {
		failed := zeros(len(counts))
		given := t.countRows(failed)
		t.assumeEndless()
		t.w.Line("hi := s.at + rows")
		t.fail("hi > "+t.size(t.length()), gotext.NewError("the stream has too many rows"), failed...)
		call := func() { t.callForError("s.at", "hi", given) }
		if t.pushLags {
			t.cutOutputs(given, counts, failed)
			t.callApart(given, call)
		} else {
			for _, v := range t.streamed {
				given[v.Name] = t.names[v.Name]
			}
			call()
		}
		t.fail("err != nil", "err", failed...)
		t.w.Line("s.at = hi")
		for _, c := range t.Carries {
			before, after := t.field(c.Before), t.field(c.After)
			t.w.Assign([]string{before, after}, "=", []string{after, before})
		}
		t.w.Line("return ", gotext.List(append(counts, "nil")...))
	})
}

func (t *streamType) writeFinish() {
	doc := "Finish gives the results that need the end of the data. It leaves the stream as it is, so it may be " +
		"called between chunks too."
	var args, counts, declarations []string
	if t.ragged {
		args = t.typed(t.fed)
		doc += " The inputs differ in length, so it takes the last chunk, which has all that is left of each."
	}
	if t.endsLate {
		args = append(args, t.typed(t.streamed)...)
		counts, declarations = t.counts()
		doc += " It fills the start of each streamed output with the rows that are left, and returns how many " +
			"elements those are."
	}
	var results []string
	for _, v := range t.results {
		results = append(results, t.names[v.Name])
	}
	args, declarations = append(args, t.typed(t.tables)...), append(declarations, t.typed(t.results)...)
	t.w.Func(doc, t.method("Finish", args, declarations), func() {
		failed := append(zeros(len(counts)), results...)
		given, rows := map[string]string{}, "s.at"
		if t.ragged {
			given, rows = t.countRows(failed), "s.at + rows"
		}
		if length := t.names[t.Length]; t.open {
			t.w.Line(length, " := ", gotext.Length(t.size(t.length().Sub(poly.Param(t.Length))), rows))
			t.checkParams(failed...)
		} else {
			t.fail(rows+" < "+t.size(t.length()), gotext.NewError("the stream has not had all its rows"), failed...)
		}
		t.w.Line("hi := ", t.size(t.Steps))
		if t.endsLate {
			t.cutOutputs(given, counts, failed)
		}
		for _, v := range t.tables {
			given[v.Name] = t.names[v.Name]
		}
		t.callApart(given, func() {
			t.w.Line(gotext.List(append(slices.Clip(results), "err")...), " = ", t.call("s.at", "hi", given))
		})
		t.w.Line("return ", gotext.List(slices.Concat(counts, results, []string{"err"})...))
	})
}

// fingerprint names the equations, and the meaning of each saved field.
func (t *streamType) fingerprint() string {
	digest := sha256.New()
	fmt.Fprintln(digest, fingerprint.Of(t.Source), t.params)
	for _, c := range t.Carries {
		fmt.Fprintln(digest, c.Of, c.Fixed, c.Before.Domain.Format(nil))
	}
	for _, v := range t.streamed {
		fmt.Fprintln(digest, t.Streams[v.Name].Lag.Format(nil))
	}
	return strconv.Quote(hex.EncodeToString(digest.Sum(nil)[:16]))
}

func (t *streamType) writeSaving() {
	w, receiver := &t.w, "(s *"+t.name+") "
	before, _ := t.carried()
	w.Func("fields lists what is saved.", receiver+"fields(c *saved.Codec)", func() {
		w.Line("saved.Int(c, &s.at)")
		for _, param := range t.params {
			w.Line("saved.Int(c, &s.", t.names[param], ")")
		}
		for _, v := range slices.Concat(t.settings, before) {
			if v.Domain.Dims() == 0 {
				w.Line("saved.Value(c, &", t.field(v), ")")
			} else {
				w.Line("saved.Array(c, &", t.field(v), ")")
			}
		}
	})
	w.Func("MarshalBinary saves the state of the stream, with the arguments that it was made from.",
		receiver+"MarshalBinary() ([]byte, error)", func() {
			w.Line("return saved.Save(", t.fingerprint(), ", s.fields)")
		})
	w.Func("UnmarshalBinary restores a saved state. It refuses that of another system, and then changes nothing.",
		receiver+"UnmarshalBinary(data []byte) error", func() {
			w.Line("var restored ", t.name)
			t.fail("err := saved.Restore(data, "+t.fingerprint()+", restored.fields); err != nil", "err")
			t.fail("err := restored.start(); err != nil", "errors.Join(saved.ErrDamaged, err)")
			w.Line("*s = restored")
			w.Line("return nil")
		})
}
