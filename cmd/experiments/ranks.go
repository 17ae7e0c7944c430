package main

// Timing contestants on the ranks of an MPI job.

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/ir"
)

// onRanks is what one entry did. The traffic is that of all the ranks in one call.
type onRanks struct{ speedUp, messages, bytes float64 }

// hasMPI leaves a note if there is none.
func (l *lab) hasMPI() bool {
	err := launch.Available()
	if err != nil {
		l.note(fmt.Sprintf("Ranks were left out: %v.", err))
	}
	return err == nil
}

// distributed runs each entry on each number of ranks, with one thread a rank. All must agree with the plain loop.
func (l *lab) distributed(path string, size int64, counts []int64, entries ...entry) ([][]onRanks, error) {
	const repeats = 20
	sys, err := open(path)
	if err != nil {
		return nil, err
	}
	args, points, err := l.arguments(sys, size)
	if err != nil {
		return nil, err
	}
	want, err := l.plainly(args)
	if err != nil {
		return nil, err
	}

	binary, err := launch.Cached([]string{fingerprint.Of(sys), fmt.Sprint(entries)}, func(module *launch.Module) error {
		for _, e := range entries {
			if err := e.addTo(module, sys); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var calls []launch.Call
	for k, e := range entries {
		settings := rank.Settings{Strip: e.strip, Threads: 1, Repeats: repeats}
		calls = append(calls, launch.Call{Settings: settings, Arguments: args, Function: driver.Function(k)})
	}
	measured := make([][]onRanks, len(entries))
	for _, count := range counts {
		results, err := launch.Ranks{Count: int(count)}.Run(binary, calls...)
		if err != nil {
			return nil, err
		}
		for k, result := range results {
			if err = result.Fault; err == nil {
				err = verify.CompareOutputs(args, result.Outputs, want.outputs, want.regrouped, points)
			}
			if err != nil {
				return nil, fmt.Errorf("%s on %d ranks: %w", entries[k].label, count, err)
			}
			m := onRanks{speedUp: want.nanoseconds / float64(result.Elapsed)}
			for _, traffic := range result.Traffic {
				m.messages, m.bytes = m.messages+float64(traffic.Messages), m.bytes+float64(traffic.Bytes)
				if traffic.InOrder > 0 {
					l.note(fmt.Sprintf("Ranks ran part of %s in order in: %s.", sys.Name, entries[k].label))
				}
			}
			measured[k] = append(measured[k], m)
		}
	}
	return measured, nil
}

func (e entry) addTo(module *launch.Module, sys *ir.System) error {
	program, err := compiler.Compile(sys, compiler.Options{Disable: e.disable})
	if err != nil {
		return err
	}
	plan, err := program.Distribute(e.redistribute)
	if err != nil {
		return err
	}
	module.Tuning = e.tuning
	_, err = module.Add(program, plan)
	return err
}
