// Package run runs a system on data, as generated code or in the evaluator.
package run

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/memory"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Job is a system to run, and its data.
type Job struct {
	Path, Func  string
	Options     compiler.Options
	Evaluate    bool     // the equations as written, with no generated code
	Files       []string // of named inputs
	Assignments []string // NAME=VALUE
	Output      string   // the file to write, if any
	Chunk       int64    // if not 0, the rows to stream at a time

	// Progress, if not nil, hears of each chunk of a streamed run. The steps are 0 if their number is not known.
	Progress func(done, steps int64)

	// Tune, if not nil, gives the Options for generated code once the source has been read.
	Tune func(*load.Source) (compiler.Options, error)

	Ranks *Ranks // if not nil, the system runs on those
}

// Run writes the outputs to the job's file, or else returns them in order of declaration.
func (job Job) Run() ([]data.Named, error) {
	// The text is read once, so that the cache's key and the generated code cannot come from different versions.
	source, err := load.Open(job.Path, job.Func)
	if err != nil {
		return nil, err
	}
	if job.Tune != nil && !job.Evaluate {
		if job.Options, err = job.Tune(source); err != nil {
			return nil, err
		}
	}
	sys, names := source.System, source.System
	if source.Model != nil {
		names = binding.Signature(source.Model)
	}
	var cut *chunk.Cut
	var feed *data.Feed
	live := false
	if job.Chunk > 0 {
		if cut, err = cutOf(sys); err != nil {
			return nil, err
		} else if source.Model == nil {
			feed, live = job.follow(cut)
		}
	}
	given, err := data.OpenWith(feed, names, job.Files, job.Assignments)
	if err != nil {
		return nil, err
	}
	defer given.Close()
	if err := given.CheckOverwrite(job.Output); err != nil {
		return nil, err
	}
	if live {
		c, err := liveCall(cut, given)
		if err != nil {
			return nil, err
		}
		return job.stream(source, cut, c, given, feed)
	}
	c, err := newCall(source, given)
	if err != nil {
		return nil, err
	} else if cut != nil {
		return job.stream(source, cut, c, given, nil)
	}
	if job.Ranks != nil {
		return job.onRanks(source, c, given)
	}
	outputs, err := job.whole(source, c, given)
	if errors.Is(err, memory.ErrShort) {
		return job.streamInstead(err, source, c, given)
	}
	return outputs, err
}

// whole is Run with all the data at once.
func (job Job) whole(source *load.Source, c call, given *data.Inputs) (_ []data.Named, err error) {
	sys := source.System
	var program *compiler.Program
	if !job.Evaluate {
		if program, err = compiler.Compile(sys, job.Options); err != nil && !errors.Is(err, schedule.ErrNoOrder) {
			return nil, err
		}
	}
	var arrays map[string]eval.Array
	if job.Evaluate || err != nil {
		arrays, err = evaluate(sys, c)
	} else {
		f := job.findFiles(sys, c, given)
		if arrays, err = job.generated(source, program, c, f); err == nil && f.layout != nil {
			return nil, nil
		}
	}
	if err != nil {
		return nil, locate(err, sys, source.Text)
	}
	return job.deliver(c, arrays)
}

// deliver writes the system's outputs to the job's file as those of the call, or else returns them.
func (job Job) deliver(c call, arrays map[string]eval.Array) ([]data.Named, error) {
	outputs, err := c.outputs(arrays)
	if err != nil || job.Output == "" {
		return outputs, err
	}
	return nil, data.Write(job.Output, outputs)
}

func evaluate(sys *ir.System, c call) (map[string]eval.Array, error) {
	if err := eval.CheckFits(sys, c.params); err != nil {
		return nil, err
	}
	inputs, err := c.inputs()
	if err != nil {
		return nil, err
	}
	return eval.Run(sys, c.params, inputs)
}

// generated runs a program, and returns its outputs unless it wrote them to their file.
func (job Job) generated(
	source *load.Source, program *compiler.Program, c call, f files,
) (map[string]eval.Array, error) {
	inFiles := slices.AppendSeq(slices.Clone(f.outputs), maps.Keys(f.regions))
	if err := driver.CheckMemory(program, c.params, 1, inFiles...); err != nil {
		return nil, err
	}
	inputs, err := c.inputs(inFiles...)
	if err != nil {
		return nil, err
	}
	binary, err := job.build(source, program)
	if err != nil {
		return nil, err
	}
	for _, r := range f.spill(inputs) {
		defer r.File.Close()
	}
	args := &driver.Arguments{System: source.System, Params: c.params, Inputs: inputs}
	if f.layout != nil {
		return nil, f.computeInto(job.Output, binary, args)
	}
	return f.compute(binary, args)
}

// key names the code for a source in the cache.
func (job Job) key(source *load.Source) []string {
	key := []string{job.Path, string(source.Text), fmt.Sprintf("%#v", job.Options)}
	if source.Model != nil {
		key = append(key, source.System.Name, fingerprint.Of(source.System))
	}
	return key
}

func (job Job) build(source *load.Source, program *compiler.Program) (string, error) {
	key := job.key(source)
	if program.Source != source.System {
		key = append(key, "one block")
	}
	return driver.Cached(key, driver.SIMD, func() (*driver.Module, error) {
		module := new(driver.Module)
		_, _, err := module.Add(program)
		return module, err
	})
}

// blamed matches the equation that an error from generated code names.
var blamed = regexp.MustCompile(`^in the equation \w+ ([^\s:,]+)`)

// locate gives a run-time error its place in the source, as the checker's errors have.
func locate(err error, sys *ir.System, source []byte) error {
	if fault, ok := errors.AsType[*eval.Fault](err); ok {
		return fmt.Errorf("%w\n%s", err, syntax.Quote(source, fault.Pos))
	}
	name := blamed.FindStringSubmatch(err.Error())
	k := slices.IndexFunc(sys.Variables, func(v *ir.Variable) bool { return name != nil && v.Source == name[1] })
	if k < 0 {
		return err
	}
	pos := sys.Variables[k].Pos
	return fmt.Errorf("%s:%d:%d: %w\n%s", sys.File, pos.Line, pos.Column, err, syntax.Quote(source, pos))
}
