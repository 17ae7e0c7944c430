package run

// Generated code reads and writes NumPy arrays where they lie in their files, with no copy in this process.

import (
	"cmp"
	"context"
	"maps"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// files holds the arrays of a run that are used in their files.
type files struct {
	given   *data.Inputs
	regions map[string]region.Region // by the system's names
	layout  []data.Named             // of the output file; nil if the outputs come back to this process
	outputs []string                 // the system's name for each of those

	call func(context.Context, string, *driver.Arguments, map[string]region.Region) (driver.Result, error)
}

func (job Job) findFiles(sys *ir.System, c call, given *data.Inputs) files {
	f := files{given: given, regions: map[string]region.Region{}, call: driver.CallOnce}
	if !driver.SharesFiles {
		return f
	}
	for _, v := range sys.WithRole(ir.Input) {
		if r, ok := given.Region(c.wholeInputs[v.Name], v.Type); ok {
			f.regions[v.Name] = r
		}
	}
	if data.IsNumPy(job.Output) {
		f.layout, f.outputs = c.wholeOutputs()
	}
	return f
}

// spill moves large inputs from memory to temporary files, which reach a driver several times as fast as its pipe. One
// for which there is no room stays.
func (f files) spill(inputs map[string]eval.Array) (spilt []region.Region) {
	const large = 1 << 20
	for name, array := range inputs {
		if !driver.SharesFiles || len(array.Data) < large {
			continue
		}
		if r, err := region.Spill(array.Data); err == nil {
			f.regions[name], spilt = r, append(spilt, r)
			delete(inputs, name)
		}
	}
	return spilt
}

// compute returns the outputs of a driver.
func (f files) compute(binary string, args *driver.Arguments) (map[string]eval.Array, error) {
	result, err := f.call(context.Background(), binary, args, f.regions)
	// A damaged input explains any other failure.
	return result.Outputs, cmp.Or(f.given.Verify(), err, result.Fault)
}

// computeInto has a driver fill a new file, which then replaces the one at path. So that may also be an input.
func (f files) computeInto(path, binary string, args *driver.Arguments) error {
	draft, err := data.NewDraft(path, f.layout)
	if err != nil {
		return err
	}
	defer draft.Discard()
	regions := maps.Clone(f.regions)
	for k, name := range f.outputs {
		regions[name] = draft.Regions[k]
	}
	result, err := f.call(draft.Context, binary, args, regions)
	if draft.Context.Err() != nil {
		return atomicfile.ErrInterrupted
	}
	verified := make(chan error)
	go func() { verified <- f.given.Verify() }()
	if err = cmp.Or(err, result.Fault); err == nil {
		err = draft.Seal()
	}
	if err := cmp.Or(<-verified, err); err != nil {
		return err
	}
	return draft.Commit()
}
