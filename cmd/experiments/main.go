// Experiments reruns the experiments of the papers behind scandetect on this machine, and writes tables and plots with
// the published figures beside ours. Run it in a checkout; docs/experiments.md describes it.
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

// experiments holds each by its name. An experiment's own file adds it.
var experiments = map[string]func(*lab) ([]table, error){}

type command struct {
	Names  []string `arg:"" optional:"" name:"name" enum:"${names}" help:"Which to run, if not all: ${names}."`
	Output string   `short:"o" default:"results" placeholder:"DIR" help:"Where to write; docs updates the manual."`
	Quick  bool     `help:"Cut every size down, to try an experiment out. The figures then mean nothing."`
}

func allNames() []string { return slices.Sorted(maps.Keys(experiments)) }

// Run goes on past an experiment that fails.
func (c command) Run() error {
	if len(c.Names) == 0 {
		c.Names = allNames()
	}
	var faults []error
	for _, name := range c.Names {
		if err := c.runOne(name); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(faults...)
}

func (c command) runOne(name string) error {
	fmt.Printf("## %s\n\n", name)
	start, l := time.Now(), &lab{quick: c.Quick}
	tables, err := experiments[name](l)
	if err != nil {
		return err
	} else if len(tables) == 0 {
		fmt.Println(strings.Join(l.notes, "\n") + "\n")
		return nil
	}
	l.note(fmt.Sprintf("Measured in %.0f s on %s.", time.Since(start).Seconds(), machine()))
	var text strings.Builder
	for _, t := range tables {
		text.WriteString(t.markdown() + "\n")
	}
	text.WriteString(strings.Join(l.notes, "\n") + "\n")
	fmt.Println(&text)
	return publish(c.Output, name, text.String(), tables)
}

func main() {
	ctx := kong.Parse(new(command), kong.Name("experiments"), kong.Vars{"names": strings.Join(allNames(), ", ")})
	if err := ctx.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
