package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/explain"
	"github.com/scandetect/scandetect/internal/tune"
)

type explainCommand struct {
	oneFile
	tunedFlags
	Output string `short:"o" placeholder:"FILE" help:"The page to write, an .html file. By default it is printed."`
}

// Validate keeps a slip from putting the page in the place of a source.
func (c explainCommand) Validate() error {
	extension := strings.ToLower(filepath.Ext(c.Output))
	if c.Output != "" && extension != ".html" && extension != ".htm" {
		return fmt.Errorf("the name of the page must end in .html, and %q does not", c.Output)
	}
	return nil
}

func (c explainCommand) Run() error {
	source, err := c.open()
	if err != nil {
		return err
	}
	options, err := c.tuned(source, tune.ThisMachine)
	if err != nil {
		return err
	}
	page, err := explain.New(source, options)
	if err != nil {
		return err
	}
	if c.Output == "" {
		return page.Write(os.Stdout)
	}
	return atomicfile.Write(c.Output, page.Write)
}
