package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/bench"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/tune"
)

type benchCommand struct {
	oneFile
	dataFlags
	tunedFlags
	Sweep   bool     `help:"Time sizes that grow fourfold, and numbers of threads that double."`
	Points  []int    `placeholder:"N" help:"Time these sizes, each the most points of a run."`
	Threads []int    `placeholder:"N" help:"Time these numbers of threads."`
	Count   int      `default:"1" placeholder:"N" help:"Time everything this many times; benchstat wants at least 6."`
	Output  []string `short:"o" sep:"none" placeholder:"FILE" help:"Write a .csv, .svg, or .txt for benchstat."`
}

func (benchCommand) Help() string {
	return "It makes up whatever is not given: a tiny, an in-cache and a large size, and ordinary data."
}

func (c benchCommand) sweep() bench.Sweep {
	sweep := bench.Brief()
	if c.Sweep {
		sweep = bench.Full()
	}
	if sweep.Count = c.Count; len(c.Points) > 0 {
		sweep.Points = c.Points
	}
	if len(c.Threads) > 0 {
		sweep.Threads = c.Threads
	}
	return sweep
}

// Validate refuses at once what would otherwise fail after all the timing.
func (c benchCommand) Validate() error {
	for _, path := range c.Output {
		if _, err := bench.FormatOf(path); err != nil {
			return err
		}
		if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
			return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
		}
	}
	return c.sweep().Validate()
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
	b, err := bench.New(program, given, c.sweep())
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
	results, err := b.Run(status.showBar, func(race bench.Race) {
		status.clear()
		fmt.Printf("\n%s: %s\n", race.Name, data.FormatParams(program.Source, race.Params))
		printTimings(race)
	})
	if status.clear(); err != nil {
		return err
	}
	for _, path := range c.Output {
		if err := writeResults(path, results); err != nil {
			return err
		}
	}
	return nil
}

func writeResults(path string, results bench.Results) error {
	format, err := bench.FormatOf(path)
	if err != nil {
		return err
	}
	text, err := format(results)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, text)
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
			digits, t.Nanoseconds()/count, race.SpeedUp(t), t.Replayed)
	}
}
