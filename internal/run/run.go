// Package run runs a system on data, as generated code or in the evaluator.
package run

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/schedule"
)

// Job is a system to run, and its data.
type Job struct {
	Path, Func  string
	Options     scandetect.Options
	Evaluate    bool     // the equations as written, with no generated code
	Files       []string // of named inputs
	Assignments []string // NAME=VALUE
}

// Run returns the outputs in order of declaration.
func (job Job) Run() ([]data.Named, error) {
	// The text is read once, so that the cache's key and the generated code cannot come from different versions.
	source, err := scandetect.Open(job.Path, job.Func)
	if err != nil {
		return nil, err
	}
	sys, names := source.System, source.System
	if source.Model != nil {
		names = binding.Signature(source.Model)
	}
	given, err := data.Open(names, job.Files, job.Assignments)
	if err != nil {
		return nil, err
	}
	defer given.Close()
	c, err := newCall(source, given)
	if err != nil {
		return nil, err
	}
	program, err := job.plan(sys, c.params)
	if err != nil {
		return nil, err
	}
	inputs, err := c.inputs()
	if err != nil {
		return nil, err
	}

	var arrays map[string]eval.Array
	if program == nil {
		arrays, err = eval.Run(sys, c.params, inputs)
	} else {
		arrays, err = job.generated(source, program, &driver.Arguments{System: sys, Params: c.params, Inputs: inputs})
	}
	if err != nil {
		return nil, locate(err, sys, source.Text)
	}
	return c.outputs(arrays)
}

// plan returns the program to run, or nil for the evaluator, once it is sure that the run fits in memory.
func (job Job) plan(sys *ir.System, params map[string]int64) (*scandetect.Program, error) {
	if !job.Evaluate {
		program, err := scandetect.Compile(sys, job.Options)
		if err == nil {
			return program, driver.CheckMemory(program, params, 1)
		}
		if !errors.Is(err, schedule.ErrNoOrder) {
			return nil, err
		}
	}
	return nil, eval.CheckFits(sys, params)
}

func (job Job) generated(
	source *scandetect.Source, program *scandetect.Program, args *driver.Arguments,
) (map[string]eval.Array, error) {
	key := []string{job.Path, string(source.Text), fmt.Sprintf("%#v", job.Options)}
	if source.Model != nil {
		key = append(key, fingerprint(source.System))
	}
	binary, err := driver.Cached(key, driver.SIMD, func() (*driver.Module, error) {
		module := new(driver.Module)
		_, _, err := module.Add(program)
		return module, err
	})
	if err != nil {
		return nil, err
	}
	process, err := driver.Start(binary)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	result, err := process.Call(args, driver.Call{})
	if err != nil {
		return nil, err
	}
	return result.Outputs, result.Fault
}

// fingerprint spells the model of loop code, which other files than its own may have a part in.
func fingerprint(sys *ir.System) string {
	var text strings.Builder
	fmt.Fprintln(&text, sys.Name, sys.Params, sys.Context.Format(nil))
	for _, v := range sys.Variables {
		fmt.Fprintln(&text, v.Name, v.Role, v.Type, v.Domain.Format(v.Indices))
		numbers := map[*ir.Expr]int{}
		for k, e := range ir.Nodes(v.Values()...) {
			numbers[e] = k
			fmt.Fprintf(&text, "\n%d %v %d %q %q", e.Op, e.Type, e.Value, e.Affine.Key(), e.Name)
			for _, arg := range e.Args {
				fmt.Fprint(&text, " ", numbers[arg])
			}
		}
		for _, branch := range v.Branches {
			fmt.Fprintln(&text, branch.Domain.Format(v.Indices), numbers[branch.Value])
		}
	}
	return text.String()
}

// blamed matches the equation that an error from generated code names.
var blamed = regexp.MustCompile(`^in the equation \w+ ([^\s:,]+)`)

// locate gives a run-time error its place in the source, as the checker's errors have.
func locate(err error, sys *ir.System, source []byte) error {
	if fault, ok := errors.AsType[*eval.Fault](err); ok {
		return fmt.Errorf("%w\n%s", err, lang.Quote(source, fault.Pos))
	}
	name := blamed.FindStringSubmatch(err.Error())
	k := slices.IndexFunc(sys.Variables, func(v *ir.Variable) bool { return name != nil && v.Source == name[1] })
	if k < 0 {
		return err
	}
	pos := sys.Variables[k].Pos
	return fmt.Errorf("%s:%d:%d: %w\n%s", sys.File, pos.Line, pos.Column, err, lang.Quote(source, pos))
}
