package verify

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang/ir"
)

// threadCounts are one, the least that hands a carry over, and an odd number that may exceed the cores.
var threadCounts = []int{1, 2, 5}

// lesserProcessors are the GODEBUG settings that reach each back end.
var lesserProcessors = []string{"", "cpu.avx512f=off", "cpu.avx512f=off,cpu.avx2=off"}

// Variant is one generated function for a system.
type Variant struct {
	Name      string
	Function  driver.Function
	Regrouped map[string]bool // the outputs that may differ by rounding
}

// Tally counts what was done on one back end.
type Tally struct {
	BackEnd         string
	Calls, Replayed int64
}

// Rig runs a driver on every back end that this machine has.
type Rig struct {
	Tallies []Tally // for each back end, the widest first

	processes []*driver.Process
	tries     int
	crashed   bool // a driver has stopped, so that every later call fails
}

// Start starts a driver once for each back end.
func Start(binary string) (*Rig, error) {
	rig := &Rig{}
	for _, setting := range lesserProcessors {
		process, err := driver.Start(binary, "GODEBUG="+strings.Trim(os.Getenv("GODEBUG")+","+setting, ","),
			"GOMAXPROCS="+strconv.Itoa(slices.Max(threadCounts)))
		switch {
		case err != nil:
			rig.Close()
			return nil, err
		case slices.ContainsFunc(rig.Tallies, func(t Tally) bool { return t.BackEnd == process.BackEnd }):
			process.Close()
		default:
			rig.processes = append(rig.processes, process)
			rig.Tallies = append(rig.Tallies, Tally{BackEnd: process.BackEnd})
		}
	}
	return rig, nil
}

// Close ends the drivers.
func (rig *Rig) Close() {
	for _, process := range rig.processes {
		process.Close()
	}
}

// Try compares each variant with the reference: on each back end, for each number of threads, and in place.
func (rig *Rig) Try(reference *Reference, variants []Variant) error {
	// Any byte but 0 shows a cell that was left unwritten, and 1 is also a valid bool.
	var calls []driver.Call
	for _, threads := range threadCounts {
		calls = append(calls, driver.Call{Threads: threads, Fill: 1})
	}
	if overlaps := reference.overlaps(); len(overlaps) > 0 {
		pair := &overlaps[rig.tries%len(overlaps)]
		for _, threads := range []int{1, slices.Max(threadCounts)} {
			calls = append(calls, driver.Call{Threads: threads, Fill: 1, InPlace: pair})
		}
	}
	rig.tries++
	for k := range rig.processes {
		for _, variant := range variants {
			if err := rig.tryCalls(k, reference, variant, calls); err != nil {
				return err
			}
		}
	}
	return nil
}

func (rig *Rig) tryCalls(backEnd int, reference *Reference, variant Variant, calls []driver.Call) error {
	tally, sys := &rig.Tallies[backEnd], reference.args.System
	var alone driver.Result // on one thread
	for _, call := range calls {
		call.Function = variant.Function
		result, err := rig.processes[backEnd].Call(reference.args, call)
		tally.Calls, tally.Replayed = tally.Calls+1, tally.Replayed+result.Replayed
		if rig.crashed = rig.crashed || err != nil; err == nil {
			err = reference.checkUntouched(call, result.Outputs)
		}
		switch {
		case err != nil:
		case call.Threads == 1:
			alone, err = result, reference.Check(result.Outputs, result.Fault, variant.Regrouped)
		case result.Fault != nil || alone.Fault != nil:
			err = reference.checkFault(result.Fault)
		default:
			err = sameBits(sys, result, alone)
		}
		if err != nil {
			return fmt.Errorf("%s code on %s, %s: %w", variant.Name, tally.BackEnd, describe(sys, call), err)
		}
	}
	return nil
}

func sameBits(sys *ir.System, result, alone driver.Result) error {
	for _, v := range sys.WithRole(ir.Output) {
		if err := Compare(v.Name, result.Outputs[v.Name], alone.Outputs[v.Name], 0); err != nil {
			return fmt.Errorf("%w as on one thread", err)
		}
	}
	return nil
}

func describe(sys *ir.System, call driver.Call) string {
	text := "1 thread"
	if call.Threads > 1 {
		text = fmt.Sprintf("%d threads", call.Threads)
	}
	if pair := call.InPlace; pair != nil {
		text += fmt.Sprintf(", %s in the place of %s",
			sys.WithRole(ir.Output)[pair.Output].Name, sys.WithRole(ir.Input)[pair.Input].Name)
	}
	return text
}
