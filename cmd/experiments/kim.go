package main

// Kim, Chi and Yoon, section IV: seven configurations of loop distribution and fusion. Equations have no loops to
// start from, so each configuration is given as the loops that its rules make of kim.sys, each compiled alone.

import (
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/plot"
	"github.com/scandetect/scandetect/lang/ir"
)

func init() { experiments["kim"] = kim }

// Each word is a loop, and each letter a statement. The paper fuses only neighbours that are both parallel.
var configurations = []string{
	"uvrw p q",    // 1: as written, on one thread
	"uvrw p q",    // 2: as written
	"u v r w p q", // 3: distributed
	"uv rw p q",   // 4: distributed, keeping reuse together
	"uvrw pq",     // 5: fused
	"uv r wpq",    // 6: as 3, then fused
	"uv rw pq",    // 7: as 4, then fused
}

func kim(l *lab) ([]table, error) {
	sizes := []int64{1 << 21}
	sys, err := open("cmd/experiments/kim.sys")
	if err != nil {
		return nil, err
	}
	// The time of a function depends on its argument, so each loop gets what the loops before would have left.
	args, _, err := l.arguments(sys, sizes[0])
	if err != nil {
		return nil, err
	}
	computed, err := l.plainly(args)
	if err != nil {
		return nil, err
	}
	l.given = computed.outputs
	maps.Copy(l.given, args.Inputs)

	totals, times := make([]float64, len(configurations)), map[string][][]float64{}
	for k, loops := range configurations {
		for loop := range strings.FieldsSeq(loops) {
			if times[loop] == nil {
				// No x86 back end is this narrow, so the code has threads and no vectors, like the paper's.
				parallel := entry{label: loop, tuning: codegen.Tuning{VectorBits: 128}, threaded: true}
				times[loop], err = l.times(only(sys, strings.Split(loop, "")), sizes, plainLoop, parallel)
				if err != nil {
					return nil, err
				}
			}
			if k == 0 || strings.Contains(loop, "r") {
				totals[k] += times[loop][0][0]
			} else {
				totals[k] += times[loop][1][0]
			}
		}
	}
	whole, err := l.times(sys, sizes, entry{label: "all passes", threaded: true},
		entry{label: "no fusion", disable: []string{"fuse"}, threaded: true})
	if err != nil {
		return nil, err
	}
	var gains []float64
	for _, total := range totals {
		gains = append(gains, totals[0]/total)
	}
	seconds := func(label string, sequential, parallel, transformed float64) row {
		return published(label, sequential/parallel, sequential/transformed, none, none)
	}
	return []table{{
		"The seven configurations", plot.Axis{Label: "configuration"}, speedUp, numbered(1, 2, 3, 4, 5, 6, 7),
		[]row{{label: "three loops", values: gains}},
	}, {
		"Against the paper's figure", plot.Axis{Label: "stage"}, speedUp,
		named("1: parallel as written", "2: distributed and fused", "3: ours", "4: ours, `--disable fuse`"),
		[]row{
			{label: "three loops", values: []float64{
				gains[1], max(gains[5], gains[6]), totals[0] / whole[0][0], totals[0] / whole[1][0],
			}},
			seconds("tomcatv", 3514, 2894, 2830), seconds("swim", 1694, 650, 627), seconds("hydro2d", 3017, 2149, 2142),
			seconds("mgrid", 7749, 6008, 5316), seconds("turb3d", 7004, 5802, 5621),
		},
	}}, nil
}

// only returns the system of some outputs, whose inputs are whatever else those read.
func only(sys *ir.System, outputs []string) *ir.System {
	sys = sys.Clone()
	for _, v := range sys.Variables {
		if !slices.Contains(outputs, v.Name) {
			v.Role, v.Branches = ir.Input, nil
		}
	}
	needed := sys.Needed()
	sys.Variables = slices.DeleteFunc(sys.Variables, func(v *ir.Variable) bool { return !needed[v.Name] })
	return sys
}
