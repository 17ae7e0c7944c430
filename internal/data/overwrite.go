package data

// An output may replace an input file only if the run reads all that the file holds.

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// item is a column, an array or the titles of a file.
type item struct{ path, what string }

// hold notes the items of a file, and which of them each of some names is read from.
func (in *Inputs) hold(path string, items []string, found map[string]int) {
	for _, what := range items {
		in.held = append(in.held, item{path, what})
	}
	for name, k := range found {
		in.taken[name] = item{path, items[k]}
	}
}

// holdTable is hold for a CSV file.
func (in *Inputs) holdTable(t *table, found map[string]int) {
	var items []string
	for column, label := range t.header.cells {
		items = append(items, strings.TrimSuffix(fmt.Sprintf("column %d (%s)", column+1, label), " ()"))
	}
	if len(items) == 0 {
		items = []string{"its cells"}
	}
	if t.titled {
		items = append(items, "the rows above its data")
	}
	in.hold(t.path, items, found)
}

// CheckOverwrite returns an error if writing the file at path would lose data of an input file that is not read.
func (in *Inputs) CheckOverwrite(path string) error {
	output, err := os.Stat(path)
	if path == Standard || err != nil {
		return nil // nothing is there to lose, or else the write says what is wrong
	}
	isOutput := map[string]bool{}
	for _, held := range in.held {
		if _, known := isOutput[held.path]; !known {
			input, err := statInput(held.path)
			isOutput[held.path] = err == nil && os.SameFile(input, output)
		}
	}
	accounted := map[string]bool{}
	for _, taken := range in.taken {
		accounted[taken.what] = accounted[taken.what] || isOutput[taken.path]
	}
	var lost []string
	for _, held := range in.held {
		if isOutput[held.path] && !accounted[held.what] {
			lost, accounted[held.what] = append(lost, held.what), true
		}
	}
	if len(lost) == 0 {
		return nil
	}
	const mostShown = 5
	if len(lost) > mostShown {
		lost = append(slices.Clip(lost[:mostShown]), fmt.Sprintf("%d more", len(lost)-mostShown))
	}
	return fmt.Errorf("will not write over %s: it is an input, and holds data that this run does not read and "+
		"would lose: %s; give another --output", path, strings.Join(lost, ", "))
}

func statInput(path string) (os.FileInfo, error) {
	if path == feedName {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}
