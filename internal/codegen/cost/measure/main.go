// Measure times small loops on this processor, and prints each figure of package cost beside what it found.
//
//	GOEXPERIMENT=simd go run ./internal/codegen/cost/measure
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
)

var vectorTargets = map[scan.BackEnd]lir.Target{scan.NEON: lir.NEON, scan.AVX2: lir.AVX2, scan.AVX512: lir.AVX512}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 15, "take the best of so many `runs` of each loop")
	keep := flag.String("keep", "", "leave the loops' source and program in this `folder`")
	flag.Parse()
	if err := measure(os.Stdout, max(*rounds, 1), *keep); err != nil {
		log.Fatal("measure: ", err)
	}
}

func measure(w io.Writer, rounds int, folder string) (err error) {
	target, ok := vectorTargets[scan.Active]
	if !ok {
		return errors.New("no vector back end is in use; that takes GOEXPERIMENT=simd, and AVX2 or (from Go 1.27) NEON")
	}
	if folder == "" {
		if folder, err = os.MkdirTemp("", "measure"); err != nil {
			return err
		}
		defer os.RemoveAll(folder)
	}
	loops := loopsFor(target)
	if err := build(folder, loops); err != nil {
		return err
	}
	times, err := run(folder, rounds)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s at %.2f GHz. A star marks a difference of more than half the table's figure.\n\n", target.Name, 1/times[clock])
	report(w, derive(times))
	return nil
}

func report(w io.Writer, measured map[string]float64) {
	fmt.Fprintf(w, "%-34s %8s %9s\n", "figure", "table", "measured")
	for _, f := range cost.Figures() {
		found := "  " + unmeasured[f.Name]
		if value, ok := measured[f.Name]; ok {
			mark := " "
			if math.Abs(value-f.Value) > f.Value/2 {
				mark = "*"
			}
			found = strings.TrimRight(fmt.Sprintf("%9.3g %s %s", value, mark, remarks[f.Name]), " ")
		}
		fmt.Fprintf(w, "%-34s %8.3g %s\n", f.Name, f.Value, found)
	}
}

// derive turns the nanoseconds of each loop into the table's units.
func derive(times map[string]float64) map[string]float64 {
	figures := map[string]float64{}
	for name, nanoseconds := range times {
		switch {
		case strings.HasSuffix(name, "Rate"):
			figures[name] = times[clock] / nanoseconds
		case rateOf(name) != "":
			figures[name] = nanoseconds / times[rateOf(name)]
		case name != clock:
			figures[name] = nanoseconds / times[clock]
		}
	}
	return figures
}
