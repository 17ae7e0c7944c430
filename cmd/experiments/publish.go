package main

// Writing results into a page, whose other text is kept.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/plot"
)

// publish writes an experiment's part of experiments.md, and its plots as experiments/NAME.svg.
func publish(folder, name, text string, tables []table) error {
	var plots []plot.Plot
	for _, t := range tables {
		plots = append(plots, t.plot())
	}
	svg, err := plot.SVG(plots...)
	if err != nil {
		return err
	}
	image := "experiments/" + name + ".svg"
	if err := os.MkdirAll(filepath.Join(folder, "experiments"), 0o777); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(filepath.Join(folder, image), svg); err != nil {
		return err
	}
	path := filepath.Join(folder, "experiments.md")
	page, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text += fmt.Sprintf("\n![The same figures, plotted](%s)\n", image)
	return atomicfile.WriteBytes(path, []byte(splice(string(page), name, text)))
}

// splice puts text between the marks that hold a name, or else in a new section at the end.
func splice(page, name, text string) string {
	start, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->\n"
	before, rest, started := strings.Cut(page, start)
	_, after, ended := strings.Cut(rest, end)
	if !started || !ended {
		before, after = page+"\n## "+name+"\n\n", ""
	}
	return before + start + "\n" + text + "\n" + end + after
}
