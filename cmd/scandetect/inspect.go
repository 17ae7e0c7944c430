package main

// The commands that show a stage of the compiler.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/lang"
)

type checkCommand struct{ someFiles }

func (c checkCommand) Run() error {
	return c.each(func(path string) error {
		_, err := scandetect.Load(path)
		return err
	})
}

type fmtCommand struct {
	someFiles
	Write bool `short:"w" help:"Rewrite the files instead of printing them."`
}

func (c fmtCommand) Run() error {
	return c.each(func(path string) error {
		source, err := lang.ReadSource(path)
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

func (f compileFlags) detect(path string) (*detect.Result, error) {
	sys, err := scandetect.Load(path)
	if err != nil {
		return nil, err
	}
	return scandetect.Detect(sys, f.options())
}

type detectCommand struct {
	oneFile
	compileFlags
	JSON bool `help:"List the recurrences as JSON instead."`
}

func (c detectCommand) Run() error {
	result, err := c.detect(c.File)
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
	compileFlags
	JSON bool `help:"Print it as JSON."`
}

func (c scheduleCommand) Run() error {
	program, err := c.compile(c.File)
	if err != nil {
		return err
	}
	generated, err := program.Generate(codegen.Options{Package: "kernel", ImportPath: "kernel"})
	if err != nil {
		return err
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
	sys, err := scandetect.Load(c.File)
	if err != nil {
		return err
	}
	if c.After {
		result, err := scandetect.Detect(sys, c.options())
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
