package dropin

// The package internal/scandetect: for each instance of a function, its generated code and an adapter.

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/codegen/adapter"
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops"
	"github.com/scandetect/scandetect/lang/loops/golang"
	"github.com/scandetect/scandetect/lang/poly"
)

// instance is a function at one choice of its type arguments.
type instance struct {
	*golang.Function
	*golang.Translation
	adapter adapter.Function
}

var errTooShort = errors.New("its loops are too short to gain anything")

// generate fails only if no instance can be modelled. The others are left to the original.
func (p *project) generate(d *dropIn, asked bool) error {
	var first error
	for _, function := range p.file.Go.Named(p.file.GoSyntax, d.declaredName()) {
		in, err := p.generateInstance(d, function, asked && len(d.instances) == 0)
		if err == nil {
			d.instances = append(d.instances, in)
		}
		if _, mendable := errors.AsType[tuningError](err); mendable {
			return err
		}
		first = cmp.Or(first, err)
	}
	if len(d.instances) > 0 {
		return nil
	}
	return first
}

func (d *dropIn) declaredName() string {
	receiver, _ := splitName(d.Func)
	return receiver + d.decl.Name.Name
}

func (p *project) generateInstance(d *dropIn, function *golang.Function, advise bool) (_ instance, err error) {
	defer poly.Catch(&err)
	translation, refusal := function.TranslateExactly()
	if refusal != nil {
		return instance{}, p.file.Explain(refusal)
	}
	if sys := translation.Model.System; len(sys.Params) == 0 && sample.NewSizer(sys).Points(nil) < longLine {
		return instance{}, errTooShort
	}
	if err := p.checkCallees(d, function, translation); err != nil {
		return instance{}, err
	}
	_, typeArgs, _ := strings.Cut(function.Name, "[")
	in := instance{function, translation, adapter.Function{Name: p.kernelName(d.Func + " " + typeArgs)}}
	if err := in.describe(); err != nil {
		return in, fmt.Errorf("%s:%d: %s can have no drop-in: %w", p.file.Path, in.Model.Function.Pos.Line, d.Func, err)
	}
	tuned, err := p.options(d, in)
	if err != nil {
		return in, tuningError{err}
	}
	program, err := compile(in.Model, d.Func, tuned)
	if err != nil {
		return in, err
	}
	options := codegen.Options{Package: "scandetect", ImportPath: p.kernelPath(), Function: "run" + in.adapter.Name}
	generated, err := program.Generate(options)
	if err != nil {
		return in, err
	}
	in.adapter.System, in.adapter.Callee, in.adapter.CopiesRows = program.Source, generated.Function, isHeavy(program)
	file, err := adapter.Write(in.adapter, options)
	if err != nil {
		return in, fmt.Errorf("%s:%d: %s can have no drop-in: %w", p.file.Path, in.Model.Function.Pos.Line, d.Func, err)
	}
	p.output.Own = append(p.output.Own, inKernelFolder(append(generated.Files, file))...)
	p.output.Runtime = inKernelFolder(generated.Runtime)
	if advise {
		p.advise(d, in.Model, program, generated)
	}
	return in, nil
}

// isHeavy reports whether the loops take much longer than a copy of their matrices: they are three deep, or each point
// of a row waits for the one before, over more than an integer addition.
func isHeavy(program *scandetect.Program) bool {
	return slices.ContainsFunc(program.Source.Variables, func(v *ir.Variable) bool { return len(v.Indices) > 2 }) ||
		slices.ContainsFunc(program.Detection.Findings, func(f detect.Finding) bool {
			alongRow := slices.ContainsFunc(f.Directions, func(d []detect.Distance) bool { return d[len(d)-1] != "0" })
			return f.Kind == detect.Sequential || alongRow && !(f.Exact && f.Operator == "+")
		})
}

func (p *project) advise(d *dropIn, model *loops.Model, program *scandetect.Program, generated *codegen.Package) {
	if model.Searches {
		p.notes = append(p.notes, fmt.Sprintf("%s can leave its loop early, but %s goes through all the data, "+
			"so it is slower where that happens soon", d.original, d.fast))
	} else if len(program.Detection.Findings) > 0 && len(generated.Vectorised) == 0 {
		p.notes = append(p.notes, fmt.Sprintf("no recurrence of %s runs in vectors, so %s may be no faster; "+
			"`scandetect %s` says why", d.original, d.fast, p.file.Path))
	}
}

func (p *project) kernelPath() string { return p.target.ImportPath + "/" + kernelFolder }

// kernelName keeps sum and Sum apart, even in two files.
func (p *project) kernelName(function string) string {
	name := codegen.FunctionName(function)
	if !strings.HasPrefix(function, name[:1]) {
		name += "Unexported"
	}
	unique := fresh(strings.ToLower(name), p.kernels)
	return name + strings.TrimPrefix(unique, strings.ToLower(name))
}

func inKernelFolder(files []codegen.File) []codegen.File {
	for k := range files {
		files[k].Path = path.Join(kernelFolder, files[k].Path)
	}
	return files
}

// addSupport adds the packages that adapters, drop-ins and their tests import.
func (p *project) addSupport() error {
	for _, source := range []fs.FS{adapter.Bridge, harness.Probe, stampSource} {
		names, err := fs.Glob(source, "*/*.go")
		if err != nil {
			return err
		}
		for _, name := range names {
			text, err := fs.ReadFile(source, name)
			if err != nil {
				return err
			}
			if !strings.HasSuffix(name, "_test.go") && name != "probe/serve.go" {
				text = append([]byte(codegen.Header+"\n\n"), text...)
				p.output.Runtime = append(p.output.Runtime, codegen.File{Path: path.Join(kernelFolder, name), Text: text})
			}
		}
	}
	return nil
}

// describe lists the adapter's arguments and results.
func (in *instance) describe() error {
	in.adapter.Model = in.Model
	for _, place := range in.Places {
		stride, err := strideOf(place.Type)
		if err != nil {
			return err
		}
		in.adapter.Arguments = append(in.adapter.Arguments,
			adapter.Value{Parts: place.Variables, Shared: place.Shared, Stride: stride})
	}
	for _, result := range in.Results {
		if result.Variables != nil {
			stride, err := strideOf(result.Type)
			if err != nil {
				return err
			}
			in.adapter.Results = append(in.adapter.Results,
				adapter.Value{Parts: result.Variables, Stride: stride, Capacity: result.Capacity})
		}
		if result.Low != nil {
			in.adapter.Results = append(in.adapter.Results,
				adapter.Value{Parts: []*loops.Variable{result.Low}}, adapter.Value{Parts: []*loops.Variable{result.High}})
		}
	}
	return nil
}

// elementOf returns the element of a slice or an array, and otherwise nil.
func elementOf(t types.Type) types.Type {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return t.Elem()
	case *types.Array:
		return t.Elem()
	}
	return nil
}

// strideOf returns how many numbers each element of a sequence holds if those are arrays, and otherwise 0.
func strideOf(t types.Type) (int64, error) {
	var extents []int64
	for t = elementOf(t); t != nil && elementOf(t) != nil; t = elementOf(t) {
		if array, ok := t.Underlying().(*types.Array); ok {
			extents = append(extents, array.Len())
		} else {
			extents = append(extents, 0)
		}
	}
	if len(extents) == 0 {
		return 0, nil
	} else if len(extents) > 1 && slices.Contains(extents, 0) {
		return 0, errors.New("of nested slices, only a [][]T is handled")
	}
	stride := int64(1)
	for _, extent := range extents {
		stride *= extent
	}
	return stride, nil
}
