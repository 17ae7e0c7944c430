package bench

// Results as files.

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/plot"
	"github.com/scandetect/scandetect/lang/ir"
)

// Results are the races of one system, smallest first.
type Results struct {
	System *ir.System
	Races  []Race
}

// Format spells results as the contents of a file.
type Format func(Results) ([]byte, error)

// FormatOf goes by the extension of a file.
func FormatOf(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return Results.table, nil
	case ".txt":
		return Results.benchmarks, nil
	case ".svg":
		return Results.plots, nil
	}
	return nil, fmt.Errorf("%q must end in .csv, .svg, or .txt for benchstat", path)
}

// table returns CSV. Its only text from the source is the parameters' names, and no name starts as a formula does.
func (r Results) table() ([]byte, error) {
	rows := [][]string{{
		"parameters", "points", "bytes", "code", "back_end", "threads", "ns_per_call", "ns_per_point", "speed_up",
		"replayed",
	}}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }
	for _, race := range r.Races {
		for _, t := range race.Timings {
			rows = append(rows, []string{
				data.FormatParams(r.System, race.Params), fmt.Sprintf("%.0f", race.Points), strconv.Itoa(race.Bytes),
				t.Code, t.BackEnd, strconv.Itoa(t.Threads), number(t.Nanoseconds()), number(race.PerPoint(t)),
				number(race.SpeedUp(t)), strconv.FormatInt(t.Replayed, 10),
			})
		}
	}
	var text bytes.Buffer
	err := csv.NewWriter(&text).WriteAll(rows)
	return text.Bytes(), err
}

// benchmarks returns Go's format for benchmarks, with a line for each sample.
func (r Results) benchmarks() ([]byte, error) {
	text := fmt.Appendf(nil, "goos: %s\ngoarch: %s\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, processor())
	for _, race := range r.Races {
		name := "Benchmark" + codegen.FunctionName(r.System.Name)
		for _, param := range r.System.Params {
			name += fmt.Sprintf("/%s=%d", param, race.Params[param])
		}
		for _, t := range race.Timings {
			for _, nanoseconds := range t.Samples {
				text = fmt.Appendf(text, "%s/code=%s/threads=%d\t1\t%.2f ns/op\t%.2f MB/s\n",
					name, strings.ReplaceAll(t.Code, " ", "-"), t.Threads, nanoseconds,
					1e3*float64(race.Bytes)/nanoseconds)
			}
		}
	}
	return text, nil
}

func processor() string { return cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH) }

// plots draws speed against size on the fewest and the most threads, and against threads at the largest size.
func (r Results) plots() ([]byte, error) {
	speed := plot.Axis{Label: "points per nanosecond", Log: true}
	largest := r.Races[len(r.Races)-1]
	var threads []int
	for _, t := range largest.Timings[1:] {
		threads = append(threads, t.Threads)
	}
	fewest, most := slices.Min(threads), slices.Max(threads)

	var plots []plot.Plot
	for _, threads := range slices.Compact([]int{fewest, most}) {
		p := plot.Plot{Title: fmt.Sprintf("%s on %s, threads: %d", r.System.Name, processor(), threads), Y: speed,
			X: plot.Axis{Label: "points", Log: true}}
		for _, race := range r.Races {
			for _, t := range race.Timings {
				if t.Threads == threads || t.Code == plainLoop {
					extend(&p, t, plot.Point{X: race.Points, Y: 1 / race.PerPoint(t)})
				}
			}
		}
		plots = append(plots, p)
	}
	if fewest < most {
		p := plot.Plot{Title: r.System.Name + ", " + data.FormatParams(r.System, largest.Params),
			X: plot.Axis{Label: "threads"}, Y: plot.Axis{Label: speed.Label}}
		for _, t := range largest.Timings {
			extend(&p, t, plot.Point{X: float64(t.Threads), Y: 1 / largest.PerPoint(t)})
		}
		plots = append(plots, p)
	}
	return plot.SVG(plots...)
}

// extend adds a point to the line of a contestant.
func extend(p *plot.Plot, t Timing, point plot.Point) {
	name := t.Code
	if t.BackEnd != "" {
		name += " (" + t.BackEnd + ")"
	}
	k := slices.IndexFunc(p.Series, func(s plot.Series) bool { return s.Name == name })
	if k < 0 {
		k, p.Series = len(p.Series), append(p.Series, plot.Series{Name: name, Reference: t.Code == memoryRoof})
	}
	p.Series[k].Points = append(p.Series[k].Points, point)
}
