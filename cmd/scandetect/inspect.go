package main

// The commands that show a stage of the compiler.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/internal/tune"
	"github.com/scandetect/scandetect/lang"
)

type checkCommand struct {
	someFiles
	funcFlag
}

func (c checkCommand) Run() error { return c.each(c.check) }

// check takes every function that holds loops, unless one is named.
func (c checkCommand) check(path string) error {
	if !load.IsLoopCode(path) {
		return checkDirectives(open(path, c.Func))
	}
	file, functions, err := c.selectIn(path)
	faults := []error{err}
	for _, function := range functions {
		faults = append(faults, checkDirectives(file.Source(function)))
	}
	return errors.Join(faults...)
}

func checkDirectives(source *load.Source, err error) error {
	if err != nil {
		return err
	}
	return tune.Check(source)
}

func (f funcFlag) selectIn(path string) (*load.File, []*load.Function, error) {
	file, err := load.ReadLoops(path)
	if err != nil {
		return nil, nil, err
	}
	functions, err := file.Select(f.Func)
	return file, load.FirstInstances(functions), err
}

type fmtCommand struct {
	someFiles
	Write bool `short:"w" help:"Rewrite the files instead of printing them."`
}

func (c fmtCommand) Run() error {
	return c.each(func(path string) error {
		if load.IsLoopCode(path) {
			return fmt.Errorf("%s is loop code, and fmt formats only systems; `scandetect detect %[1]s` prints one", path)
		}
		source, err := syntax.ReadFile(path)
		if err != nil {
			return err
		}
		formatted, err := lang.Format(path, source)
		switch {
		case err != nil:
			return err
		case !c.Write:
			return printText(string(formatted))
		case bytes.Equal(formatted, source):
			return nil
		}
		return atomicfile.WriteBytes(path, formatted)
	})
}

type detectCommand struct {
	oneFile
	compileFlags
	JSON bool `help:"List the recurrences as JSON instead."`
}

func (c detectCommand) Run() error {
	opened, err := c.open()
	if err != nil {
		return err
	}
	result, err := compiler.Detect(opened.System, c.options())
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(struct {
			System      string           `json:"system"`
			Recurrences []detect.Finding `json:"recurrences"`
		}{result.System.Name, append([]detect.Finding{}, result.Findings...)})
	}
	source, err := result.Source()
	if err != nil {
		return err
	}
	return printText(source)
}

type scheduleCommand struct {
	oneFile
	tunedFlags
	JSON bool `help:"Print it as JSON." xor:"form"`
	IR   bool `help:"Print instead the loop IR of each kernel." xor:"form"`
}

func (c scheduleCommand) Run() error {
	program, err := c.compile(c.File, c.Func, tune.ThisMachine)
	if err != nil {
		return err
	}
	generated, err := program.Generate(codegen.Options{Package: "kernel", ImportPath: "kernel", Weigh: c.IR})
	if err != nil {
		return err
	} else if c.IR && len(generated.LoopIR) == 0 {
		return printText("Every loop is a plain one.\n")
	} else if c.IR {
		return printText(strings.Join(generated.LoopIR, "\n"))
	}
	explanation, err := program.Schedule.Explain(generated.Ways)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(explanation)
	}
	return printText(explanation.String())
}

type graphCommand struct {
	oneFile
	compileFlags
	After bool `help:"Show the graph after detection, not that of the source."`
}

func (c graphCommand) Run() error {
	source, err := c.open()
	if err != nil {
		return err
	}
	sys := source.System
	if c.After {
		result, err := compiler.Detect(sys, c.options())
		if err != nil {
			return err
		}
		sys = result.System
	}
	return printText(detect.DOT(sys))
}

func printText(text string) error {
	_, err := fmt.Print(text)
	return err
}

func printJSON(document any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
