package main

// Results, as Markdown and as plots.

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/plot"
)

// none is a figure that was not published or not measured.
var none = math.NaN()

type table struct {
	title   string
	x, y    plot.Axis
	columns []column
	rows    []row
}

type column struct {
	name string
	x    float64
}

type row struct {
	label     string
	values    []float64
	published bool
}

var speedUp = plot.Axis{Label: "speed-up"}

func published(label string, values ...float64) row { return row{label, values, true} }

func numbered(xs ...int64) (columns []column) {
	for _, x := range xs {
		columns = append(columns, column{strconv.FormatInt(x, 10), float64(x)})
	}
	return columns
}

// named returns columns that are plotted at 1, 2, 3 and so on.
func named(names ...string) (columns []column) {
	for k, name := range names {
		columns = append(columns, column{name, float64(k + 1)})
	}
	return columns
}

func (r row) name() string {
	if r.published {
		return "published: " + r.label
	}
	return r.label
}

func (t table) markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "**%s** (%s)\n\n| %s |", t.title, t.y.Label, t.x.Label)
	for _, c := range t.columns {
		fmt.Fprintf(&text, " %s |", c.name)
	}
	text.WriteString("\n|---|" + strings.Repeat("--:|", len(t.columns)) + "\n")
	for _, r := range t.rows {
		fmt.Fprintf(&text, "| %s |", r.name())
		for _, value := range r.values {
			fmt.Fprintf(&text, " %s |", r.format(value))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// format adds no digit to a published figure.
func (r row) format(value float64) string {
	switch {
	case math.IsNaN(value):
		return "–"
	case r.published && value == math.Round(100*value)/100:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case r.published:
		return fmt.Sprintf("%.2f", value) // a ratio of published figures
	case value == math.Trunc(value) || value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

func (t table) plot() plot.Plot {
	p := plot.Plot{Title: t.title, X: t.x, Y: t.y}
	for _, r := range t.rows {
		series := plot.Series{Name: strings.ReplaceAll(r.name(), "`", ""), Reference: r.published}
		for k, value := range r.values {
			series.Points = append(series.Points, plot.Point{X: t.columns[k].x, Y: value})
		}
		p.Series = append(p.Series, series)
	}
	return p
}
