package run

// Running a system on the ranks of an MPI job.

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
)

// Ranks says how to run on several processes.
type Ranks struct {
	launch.Ranks
	rank.Settings
	Redistribute bool
	Planned      func(*distribute.Plan) // hears how the system is shared, before it is built
}

func (job Job) onRanks(source *load.Source, c call, given *data.Inputs) ([]data.Named, error) {
	f := job.findFiles(source.System, c, given)
	arrays, err := job.computeOnRanks(source, c, f)
	if err != nil {
		return nil, locate(err, source.System, source.Text)
	} else if f.layout != nil {
		return nil, nil
	}
	return job.deliver(c, arrays)
}

// computeOnRanks returns the outputs, unless the ranks wrote them to their file.
func (job Job) computeOnRanks(source *load.Source, c call, f files) (map[string]eval.Array, error) {
	program, err := compiler.Compile(source.System, job.Options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", job.Path, err)
	}
	plan, err := program.Distribute(job.Ranks.Redistribute)
	if err != nil {
		return nil, err
	}
	job.Ranks.Planned(plan)
	inFiles := slices.AppendSeq(slices.Clone(f.outputs), maps.Keys(f.regions))
	if job.Ranks.HostFile == "" {
		if err := driver.CheckMemory(program, c.params, 1, inFiles...); err != nil {
			return nil, err
		}
	}
	inputs, err := c.inputs(inFiles...)
	if err != nil {
		return nil, err
	}
	key := append(job.key(source), fmt.Sprint(job.Ranks.Redistribute))
	binary, err := launch.Cached(key, func(m *launch.Module) error {
		_, err := m.Add(program, plan)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The launcher hears of an interrupt by itself.
	f.call = func(
		_ context.Context, binary string, args *driver.Arguments, regions map[string]region.Region,
	) (driver.Result, error) {
		results, err := job.Ranks.Run(binary, launch.Call{Settings: job.Ranks.Settings, Arguments: args, Regions: regions})
		if err != nil {
			return driver.Result{}, err
		}
		return driver.Result{Outputs: results[0].Outputs, Fault: results[0].Fault}, nil
	}
	args := &driver.Arguments{System: source.System, Params: c.params, Inputs: inputs}
	if f.layout != nil {
		return nil, f.computeInto(job.Output, binary, args)
	}
	return f.compute(binary, args)
}
