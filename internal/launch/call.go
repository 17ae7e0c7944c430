package launch

// Calls on several ranks, whose arrays all lie in files.

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Ranks is some MPI processes.
type Ranks struct {
	Count    int
	HostFile string       // without one, all run on this machine
	Warn     func(string) // if set, hears that a job on one machine is open to the network
}

// Call is one call of a function. With Repeats, it is also timed.
type Call struct {
	rank.Settings
	*driver.Arguments
	Function driver.Function

	// Regions holds the inputs and outputs that are read and written in their files. Those are not among the arguments
	// or the result.
	Regions map[string]region.Region
}

// Result is what a call gave.
type Result struct {
	Outputs map[string]eval.Array
	Fault   error          // the error that the function returned
	Elapsed time.Duration  // of the fastest repeat
	Traffic []rank.Traffic // of each rank, in one call
}

// Run starts a program that Cached gave, makes some calls in it, and returns a result for each.
func (r Ranks) Run(program string, calls ...Call) ([]Result, error) {
	ctx, stop := atomicfile.HoldSignals()
	defer stop()
	folder, err := r.newFolder()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path, job := filepath.Join(folder, "job"), make([]rank.Call, len(calls))
	for k, call := range calls {
		if job[k], err = call.inFiles(filepath.Join(folder, fmt.Sprint("call", k))); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(job)
	if err = errors.Join(err, os.WriteFile(path, text, 0o666)); err != nil {
		return nil, err
	}
	if r.HostFile != "" {
		if program, err = copyProgram(program, folder); err != nil {
			return nil, err
		}
	}
	if err := r.mpirun(ctx, program, path); err != nil {
		return nil, err
	}
	results, err := r.readReports(path, len(calls))
	for k := 0; k < len(calls) && err == nil; k++ {
		if results[k].Fault == nil {
			results[k].Outputs, err = calls[k].readOutputs(job[k].Outputs)
		}
	}
	return results, err
}

// newFolder returns a folder that every rank can reach. Other hosts must share the current one.
func (r Ranks) newFolder() (string, error) {
	parent := ""
	if r.HostFile != "" {
		parent = "."
	}
	folder, err := os.MkdirTemp(parent, ".scandetect-")
	if err != nil {
		return "", fmt.Errorf("cannot make a folder for the ranks: %w", err)
	}
	return filepath.Abs(folder)
}

func copyProgram(program, folder string) (string, error) {
	text, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	program = filepath.Join(folder, "program")
	return program, os.WriteFile(program, text, 0o777)
}

// inFiles gives each array that has no region a file whose path starts with a stem.
func (c Call) inFiles(stem string) (rank.Call, error) {
	call := rank.Call{Settings: c.Settings, Function: int(c.Function)}
	for _, name := range c.System.Params {
		call.Params = append(call.Params, int(c.Params[name]))
	}
	for k, v := range c.System.Variables {
		if v.Role == ir.Local {
			continue
		}
		place := rank.Place{Path: fmt.Sprint(stem, ".", k)}
		var err error
		if where, ok := c.Regions[v.Name]; !ok {
			err = os.WriteFile(place.Path, c.Inputs[v.Name].Data, 0o666)
		} else if place.Path, err = filepath.EvalSymlinks(where.File.Name()); err == nil {
			place.Offset = where.Offset
			place.Path, err = filepath.Abs(place.Path)
		}
		if err != nil {
			return call, fmt.Errorf("cannot hand %s to the ranks: %w", v.Name, err)
		} else if v.Role == ir.Input {
			call.Inputs = append(call.Inputs, place)
		} else {
			call.Outputs = append(call.Outputs, place)
		}
	}
	return call, nil
}

func (r Ranks) readReports(job string, calls int) ([]Result, error) {
	results := make([]Result, calls)
	for number := range r.Count {
		var reports []rank.Report
		text, err := os.ReadFile(rank.ReportPath(job, number))
		if err == nil {
			err = json.Unmarshal(text, &reports)
		}
		if err != nil {
			return nil, fmt.Errorf("rank %d left no report: %w", number, err)
		}
		for k, report := range reports {
			result := &results[k]
			result.Elapsed, result.Traffic = max(result.Elapsed, report.Fastest), append(result.Traffic, report.Traffic)
			if report.Fault != "" {
				result.Fault = errors.New(report.Fault)
			}
		}
	}
	return results, nil
}

func (c Call) readOutputs(places []rank.Place) (outputs map[string]eval.Array, err error) {
	outputs = map[string]eval.Array{}
	for k, v := range c.System.WithRole(ir.Output) {
		if _, inPlace := c.Regions[v.Name]; !inPlace {
			if outputs[v.Name], err = readOutput(places[k].Path, v, c.Params); err != nil {
				return nil, err
			}
		}
	}
	return outputs, nil
}

func readOutput(path string, v *ir.Variable, params map[string]int64) (eval.Array, error) {
	shape, err := eval.Shape(v, params)
	if err != nil {
		return eval.Array{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return eval.Array{}, err
	}
	defer file.Close()
	array := eval.NewArray(v.Type, shape)
	if _, err := file.ReadAt(array.Data, 0); err != nil {
		return array, fmt.Errorf("cannot read what the ranks wrote of %s: %w", v.Name, err)
	}
	return array, nil
}
