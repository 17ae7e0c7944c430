package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/internal/bench"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/tune"
)

type benchCommand struct {
	oneFile
	dataFlags
	tunedFlags
}

func (benchCommand) Help() string {
	return "It makes up whatever is not given: a tiny, an in-cache and a large size, and ordinary data."
}

func (c benchCommand) Run() error {
	program, err := c.compile(c.File, c.Func, tune.ThisMachine)
	if err != nil {
		return err
	}
	given, err := data.Open(program.Source, c.Input, c.Values)
	if err != nil {
		return err
	}
	defer given.Close()
	fmt.Print(report(program.Detection, "", nil))

	status := showStatus("building (the first time, Go also compiles its standard library)")
	defer status.clear()
	b, err := bench.New(program, given)
	if err != nil {
		return err
	}
	defer b.Close()
	status.clear()
	if len(b.Ways) > 0 {
		fmt.Printf("\n%s\n", strings.Join(b.Ways, "\n"))
	}
	if !b.Ordinary {
		fmt.Println("\nThe made-up data meets extreme values, which can distort times: give NAME=VALUE or --input.")
	}
	status.show("timing")
	return b.Run(func(race bench.Race) {
		status.clear()
		fmt.Printf("\n%s: %s\n", race.Name, data.FormatParams(program.Source, race.Params))
		printTimings(race)
		status.show("timing")
	})
}

// printTimings gives the time of a whole call where its fixed cost matters, and otherwise the time of a point.
func printTimings(race bench.Race) {
	unit, count, digits := "ns/point", race.Points, 3
	if race.Points < 1000 {
		unit, count, digits = "ns/call", 1, 1
	}
	fmt.Printf("  %-14s %-9s %7s %10s %9s %9s\n", "code", "back end", "threads", unit, "speed-up", "replayed")
	for _, t := range race.Timings {
		fmt.Printf("  %-14s %-9s %7d %10.*f %8.2fx %9d\n", t.Code, cmp.Or(t.BackEnd, "-"), t.Threads,
			digits, t.Nanoseconds/count, race.Timings[0].Nanoseconds/t.Nanoseconds, t.Replayed)
	}
}
