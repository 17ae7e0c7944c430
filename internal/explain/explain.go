// Package explain shows every stage of a compilation on one web page, which needs no other file and no network.
//
// Each file here prepares one section as plain data, and page.html lays it out. Nothing is ever marked as trusted
// HTML, so whatever the source holds stays text.
package explain

import (
	"bufio"
	"cmp"
	"embed"
	"errors"
	"html/template"
	"io"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/poly"
)

//go:embed page.html page.css page.js
var layout embed.FS

// Page is the explanation of one system.
type Page struct {
	Name, File string
	Options    compiler.Options
	Findings   []detect.Finding
	Source     []sourceLine
	Graphs     []graph
	Stages     []stage
	Domains    domains

	// NoCode says why only the evaluator runs the system. The rest is then empty.
	NoCode    string
	Ways      []string
	Weighings []weighing
	Code      code
}

// New compiles a source and explains it.
func New(source *load.Source, options compiler.Options) (_ *Page, err error) {
	defer poly.Catch(&err)
	sys := source.System
	detection, err := compiler.Detect(sys, options)
	if err != nil {
		return nil, err
	}
	p := &Page{Name: sys.Name, File: filepath.Base(sys.File), Options: options, Findings: detection.Findings}
	program, err := compiler.Compile(sys, options)
	if errors.Is(err, schedule.ErrNoOrder) {
		p.NoCode, program = err.Error(), nil
	} else if err != nil {
		return nil, err
	}

	var sections errgroup.Group
	section := func(prepare func() error) {
		sections.Go(func() (err error) {
			defer poly.Catch(&err)
			return prepare()
		})
	}
	if program != nil {
		section(func() error { return p.generate(program) })
	}
	section(func() error {
		p.Stages = replay(sys, options, program != nil)
		return nil
	})
	section(func() error {
		p.Graphs = []graph{drawGraph("Before", sys, false), drawGraph("After", detection.System, true)}
		p.Domains = drawDomains(detection.System, program)
		return nil
	})
	if err := sections.Wait(); err != nil {
		return nil, err
	}
	p.Source = markSource(source, p.Findings, p.Code.Equations)
	return p, nil
}

func (p *Page) generate(program *compiler.Program) error {
	generated, err := program.Generate(codegen.Options{Package: "kernel", ImportPath: "kernel", Weigh: true})
	if err != nil {
		return err
	}
	p.Ways, p.Weighings = generated.Ways, chart(generated.Weighings)
	p.Code, err = readCode(generated.Files)
	return err
}

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error {
	page, err := template.ParseFS(layout, "page.*")
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	return cmp.Or(page.ExecuteTemplate(buffered, "page.html", p), buffered.Flush())
}
