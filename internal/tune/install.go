package tune

// The install layer.

import (
	"embed"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/poly"
)

//go:embed probes
var probeFiles embed.FS

// probes are a light scan, a heavy one, a reduction and a nest, with the sizes that are held fixed.
var probes = []struct {
	name  string
	given map[string]int64
}{{"sum", nil}, {"filter", nil}, {"dot", nil}, {"distance", map[string]int64{"n": 96}}}

// Figure is one of a machine's costs.
type Figure struct {
	Name   string
	Values []int     // the default comes first
	Costs  []float64 // of each, as a geometric mean over the probes, with the default's as 1
	Chosen int       // among the values

	leastPoints float64 // of the sizes that it bears on
	tuning      func(value int) codegen.Tuning
}

func figures() []*Figure {
	usual := codegen.DefaultTuning
	all := []*Figure{
		{Name: "min_shared", Values: []int{usual.MinShared, 1 << 13, 1 << 14, 1 << 15, 1 << 16, 1 << 18, 1 << 20},
			leastPoints: 1 << 13, tuning: func(v int) codegen.Tuning { return codegen.Tuning{MinShared: v} }},
		{Name: "block_bytes", Values: []int{usual.BlockBytes, 64 << 10, 128 << 10, 512 << 10, 1 << 20},
			leastPoints: 1 << 17, tuning: func(v int) codegen.Tuning { return codegen.Tuning{BlockBytes: v} }},
		{Name: "cached_bytes", Values: []int{usual.CachedBytes, 256 << 10, 1 << 20, 16 << 20, 64 << 20},
			leastPoints: 1 << 15, tuning: func(v int) codegen.Tuning { return codegen.Tuning{CachedBytes: v} }},
		{Name: "strip", Values: []int{usual.Strip, 1 << 11, 1 << 12, 1 << 13},
			leastPoints: 1 << 19, tuning: func(v int) codegen.Tuning { return codegen.Tuning{Strip: v} }},
	}
	if widestVector() == 512 {
		all = slices.Insert(all, 0, &Figure{Name: "vector_bits", Values: []int{512, 256},
			leastPoints: 1 << 8, tuning: func(v int) codegen.Tuning { return codegen.Tuning{VectorBits: v} }})
	}
	return all
}

// Install measures the machine, and writes its file.
func Install(path string, progress Progress) (_ Machine, _ []*Figure, err error) {
	defer poly.Catch(&err)
	all, choices := figures(), []Choice{{}}
	for _, figure := range all {
		for _, value := range figure.Values {
			choices = append(choices, Choice{Tuning: figure.tuning(value)})
		}
	}
	var tables []table
	for k, probe := range probes {
		share := 1 / float64(len(probes))
		own := progress.part(float64(k)*share, float64(k+1)*share)
		measured, err := timeProbe(probe.name, probe.given, choices, own)
		if err != nil {
			return Machine{}, nil, err
		}
		tables = append(tables, measured)
	}
	machine := thisMachine()
	for _, figure := range all {
		machine.Tuning = figure.settle(tables).Over(machine.Tuning)
	}
	return machine, all, (&File{Machine: &machine}).Write(path)
}

func probeSource(name string) (*load.Source, error) {
	path := "probes/" + name + ".sys"
	text, err := probeFiles.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sys, err := lang.Parse(path, text)
	return &load.Source{System: sys, Text: text}, err
}

func timeProbe(name string, given map[string]int64, choices []Choice, progress Progress) (table, error) {
	source, err := probeSource(name)
	if err != nil {
		return table{}, err
	}
	t, err := newTrials(&subject{source: source}, nil)
	if err != nil {
		return table{}, err
	}
	sizes := slices.DeleteFunc(newShaper(source.System, given).spread(76, sampleSeed),
		func(s Size) bool { return s.Points < 1<<8 })
	return t.time(choices, sizes, final, progress)
}

// settle chooses the value that is best on average, over the probes whose code it changes.
func (f *Figure) settle(tables []table) codegen.Tuning {
	f.Costs = make([]float64, len(f.Values))
	rows := 0
	for _, t := range tables {
		for row, size := range t.sizes {
			var costs []float64
			for _, value := range f.Values {
				costs = append(costs, math.Log(t.costs[row][slices.Index(t.choices, Choice{Tuning: f.tuning(value)})]))
			}
			if size.Points >= f.leastPoints && slices.Min(costs) < slices.Max(costs) {
				floats.AddConst(-costs[0], costs)
				floats.Add(f.Costs, costs)
				rows++
			}
		}
	}
	for k, total := range f.Costs {
		f.Costs[k] = math.Exp(total / float64(max(rows, 1)))
	}
	if best := floats.MinIdx(f.Costs); f.Costs[best] < 1-noise {
		f.Chosen = best
	}
	return f.tuning(f.Values[f.Chosen])
}
