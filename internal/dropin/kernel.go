package dropin

// The package internal/scandetect: for each instance of a function, its generated code and an adapter.

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/adapter"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/link"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// instance is a function at one choice of its type arguments.
type instance struct {
	*golang.Function
	*golang.Translation
	adapter adapter.Function

	regrouped compiler.Regrouped // nil if no real is
	sums      bool               // one of those never forgets an error, as a sum does not
	forgoes   bool               // it may regroup, but is expected to be faster without
}

// generate fails only if no instance can be modelled. The others are left to the original.
func (p *project) generate(d *dropIn, asked bool) error {
	var first error
	for _, function := range p.file.Go.Named(p.file.GoSyntax, d.declaredName()) {
		in, err := p.generateInstance(d, function, asked && first == nil && len(d.instances) == 0)
		if err == nil {
			d.instances = append(d.instances, in)
		}
		if _, mendable := errors.AsType[tuningError](err); mendable {
			return err
		}
		first = cmp.Or(first, err)
	}
	if len(d.instances) == 0 {
		return first
	} else if asked {
		p.noteForgone(d)
	}
	return nil
}

// noteForgone says where --regroup has no effect, because the exact code was chosen.
func (p *project) noteForgone(d *dropIn) {
	for _, in := range d.instances {
		if _, typeArgs, _ := strings.Cut(in.Name, "["); in.forgoes {
			p.notes = append(p.notes, fmt.Sprintf("%s keeps the bits of %s despite --regroup, as that is expected to be "+
				"faster than regrouping with checks", strings.TrimSuffix(d.fast+"["+typeArgs, "["), d.original))
		}
	}
}

func (d *dropIn) declaredName() string {
	receiver, _ := splitName(d.Func)
	return receiver + d.decl.Name.Name
}

func (p *project) generateInstance(d *dropIn, function *golang.Function, advise bool) (_ instance, err error) {
	defer poly.Catch(&err)
	_, typeArgs, _ := strings.Cut(function.Name, "[")
	name := p.kernelName(d.Func + " " + typeArgs)
	k, err := p.build(d, function, name, d.Regroup)
	if err != nil {
		return instance{}, err
	}
	if advise && !d.Regroup {
		p.adviseRegrouping(d, k)
	}
	if d.Regroup && k.program.Detection.Attempts[0].Checked && !k.tuned && !doesLessWork(k.program) {
		// Rows that run side by side need no regrouping, and so no checks.
		exact, err := p.build(d, function, name, false)
		if err == nil && exact.gain(exact.generated.Estimate) > k.gain(k.generated.Estimate) {
			k = exact
			k.forgoes = true
		}
	}
	if k.matchFusion(k.program); !k.tuned {
		if err := k.chooseBackEnds(k.program, k.generated.Estimate); err != nil {
			return instance{}, err
		}
	}
	entry, err := adapter.Write(k.adapter, p.kernelOptions(d, name))
	if err != nil {
		return instance{}, p.cannotHave(d, k.instance, err)
	}
	if k.generated.Files[0].Text, err = link.Concatenate(entry, k.generated.Files[0].Text); err != nil {
		return instance{}, err
	}
	p.output.Own = append(p.output.Own, inKernelFolder(k.generated.Files)...)
	p.output.Runtime = inKernelFolder(k.generated.Runtime)
	return k.instance, nil
}

// kernel is the generated code for an instance.
type kernel struct {
	instance
	program   *compiler.Program
	generated *codegen.Package
	tuned     bool // measurements have overruled the cost model
}

// build models an instance and generates its code, or says why that could not gain.
func (p *project) build(d *dropIn, function *golang.Function, name string, regroup bool) (k kernel, err error) {
	translation, refusal := function.TranslateExactly()
	if refusal != nil {
		return k, p.file.Explain(refusal)
	}
	k.instance = instance{Function: function, Translation: translation, adapter: adapter.Function{Name: name}}
	if sys := translation.Model.System; len(sys.Params) == 0 && sample.NewSizer(sys).Points(nil) < longLine {
		return k, futile("its loops are too short to gain anything")
	}
	if err := p.checkCallees(d, function, translation); err != nil {
		return k, futility{err}
	}
	if err := k.describe(); err != nil {
		return k, p.cannotHave(d, k.instance, err)
	}
	if err := k.checkExits(); err != nil {
		return k, err
	}
	if regroup {
		if k.regrouped, err = regroupedIn(k.Model.System, compiler.Options{Disable: d.Disable}); err != nil {
			return k, err
		}
	}
	options, err := p.options(d, k.instance)
	if err != nil {
		return k, tuningError{err}
	}
	if k.program, err = compile(k.Model, d.Func, k.regrouped, options); err != nil {
		return k, err
	}
	k.tuned, k.adapter.CopiesRows = len(options.Variants) > 0, isHeavy(k.program)
	k.sums = slices.ContainsFunc(k.program.Detection.Findings, func(f detect.Finding) bool {
		return !f.Exact && f.Operator != "affine" && f.Operator != "mobius"
	})
	k.planStores(k.program)
	if err := k.checkMemory(k.program); err != nil {
		return k, err
	}
	if k.generated, err = k.program.Generate(p.kernelOptions(d, name)); err != nil {
		return k, err
	}
	k.adapter.System, k.adapter.Callee = k.program.Source, k.generated.Function
	return k, nil
}

func (p *project) kernelOptions(d *dropIn, name string) codegen.Options {
	return codegen.Options{
		Package: "scandetect", ImportPath: p.kernelPath(), Function: "run" + name, GivesUp: true,
		BackEnds: d.BackEnds, Tried: p.ledger.tried,
	}
}

func (p *project) cannotHave(d *dropIn, in instance, err error) error {
	return fmt.Errorf("%s:%d: %s can have no drop-in: %w", p.file.Path, in.Model.Function.Pos.Line, d.Func, err)
}

// isHeavy reports whether the loops take much longer than a copy of their matrices: they are three deep, or each point
// of a row waits for the one before, over more than an integer addition.
func isHeavy(program *compiler.Program) bool {
	return slices.ContainsFunc(program.Source.Variables, func(v *ir.Variable) bool { return len(v.Indices) > 2 }) ||
		slices.ContainsFunc(program.Detection.Findings, func(f detect.Finding) bool {
			alongRow := slices.ContainsFunc(f.Directions, func(d []detect.Distance) bool { return d[len(d)-1] != "0" })
			return f.Kind == detect.Sequential || alongRow && !(f.Exact && f.Operator == "+")
		})
}

// adviseRegrouping says what --regroup would gain, if that is much.
func (p *project) adviseRegrouping(d *dropIn, exact kernel) {
	const much = 1.3
	if regrouped, _ := regroupedIn(exact.Model.System, compiler.Options{Disable: d.Disable}); regrouped == nil {
		return
	}
	k, err := p.build(d, exact.Function, exact.adapter.Name, true)
	if err != nil {
		return
	}
	const advice = "with --regroup, which lets reals differ by rounding, %s would "
	if doesLessWork(k.program) && !doesLessWork(exact.program) {
		p.notes = append(p.notes, fmt.Sprintf(advice+"take a time that does not grow with the window", d.fast))
	} else if gain := k.gain(k.generated.Estimate); gain > much*exact.gain(exact.generated.Estimate) {
		note := fmt.Sprintf(advice+"be about %.0f times as fast as %s", d.fast, max(gain, 2), d.original)
		if k.generated.Estimate.Depth > 1 {
			note += ", if its innermost loops have hundreds of iterations"
		}
		p.notes = append(p.notes, note)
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
				adapter.Value{Parts: result.Variables, Stride: stride, Capacity: result.Capacity,
					Cloned: result.Growth.Cloned, Several: result.Growth.Several})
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
