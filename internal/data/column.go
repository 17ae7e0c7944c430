package data

// NAME=@FILE.csv:COLUMN, for a column whose label is not the input's name.

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

var labelledColumn = regexp.MustCompile(`(?i)^(.*\.csv):(.+)$`)

// columnValue reads the column with some label, in any letter case.
func (in *Inputs) columnValue(name, path, label string) (value, error) {
	text, err := in.openCSV(path)
	if err != nil {
		return value{}, err
	}
	if findColumn(path, text, label) == nil {
		return value{}, fmt.Errorf("%s: none of the first %d rows is a header with the column %s%s",
			path, maxTitleRows, label, encodingHint(path, text))
	}
	return in.csvValue(name, path, text, label)
}

// findColumn returns the table whose header holds a label, or nil.
func findColumn(path string, text *io.SectionReader, label string) *table {
	return findTable(path, text, func(labels []string) int {
		return min(1, 1+slices.IndexFunc(labels, func(other string) bool { return strings.EqualFold(other, label) }))
	})
}
