package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/schedule"
)

type reportCommand struct {
	someFiles
	compileFlags
}

// Validate takes a first word that looks like no file for a misspelt command.
func (c reportCommand) Validate() error {
	if len(c.Files) == 0 {
		return nil
	}
	word := c.Files[0]
	if _, err := os.Stat(word); err != nil && filepath.Ext(word) == "" && filepath.Base(word) == word {
		return fmt.Errorf("%q is neither a command nor a file", word)
	}
	return nil
}

func (c reportCommand) Run() error { return c.each(c.reportOn) }

// maxPriced is the most variables for which the report waits for the scheduler and the cost model.
const maxPriced = 200

// reportOn prints what detection finds, even for a system that a later stage refuses.
func (c reportCommand) reportOn(path string) error {
	sys, err := scandetect.Load(path)
	if err != nil {
		return err
	}
	var refusal error
	if len(sys.Variables) <= maxPriced {
		var text string
		if text, refusal = c.pricedReport(sys); refusal == nil {
			return printText(text)
		}
	}
	result, err := scandetect.Detect(sys, c.options())
	if err != nil {
		return err
	}
	text := report(result, nil)
	if errors.Is(refusal, schedule.ErrNoOrder) {
		text, refusal = text+refusal.Error()+", so only the evaluator can run this system\n", nil
	}
	return errors.Join(printText(text), refusal)
}

// pricedReport also tells which scans keep their plain loop.
func (c reportCommand) pricedReport(sys *ir.System) (string, error) {
	program, err := scandetect.Compile(sys, c.options())
	if err != nil {
		return "", err
	}
	generated, err := program.Generate(codegen.Options{Package: "report"})
	if err != nil {
		return "", err
	}
	return report(program.Detection, generated.Vectorised), nil
}

// report gives each recurrence a line that starts with its place, as an editor expects. Vectorised holds the
// variables whose recurrences run in vectors, and is nil if that is not known.
func report(result *detect.Result, vectorised map[string]bool) string {
	if len(result.Findings) == 0 {
		return result.System.File + ": no recurrences\n"
	}
	var text strings.Builder
	for _, f := range result.Findings {
		fmt.Fprintf(&text, "%s:%d: %s: %s", result.System.File, f.Line, strings.Join(f.Variables, ", "), verdict(f))
		fast := slices.ContainsFunc(f.Variables, func(name string) bool { return vectorised[name] })
		if vectorised != nil && !fast && f.Reason == nil && f.Note == "" {
			text.WriteString("; the plain loop is kept, as vectors would not be faster")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func verdict(f detect.Finding) string {
	if f.Reason != nil {
		return fmt.Sprintf("%s: %s [%s]", f.Kind, f.Reason.Message, f.Reason.Code)
	}
	text := fmt.Sprintf("%s (%s) along %s", f.Kind, f.Operator, strings.TrimSuffix(fmt.Sprint(f.Directions)[1:], "]"))
	if len(f.SequentialIndices) > 0 {
		text += ", with " + strings.Join(f.SequentialIndices, " and ") + " in order"
	}
	if f.Carried > 1 {
		text += fmt.Sprintf(", carrying %d values", f.Carried)
	}
	if f.Exact {
		text += ", exact"
	} else {
		text += ", equal up to rounding"
	}
	if f.Note != "" {
		text += "; " + f.Note
	}
	return text
}
