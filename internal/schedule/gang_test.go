package schedule

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// eachLoop calls visit for every loop, outermost first.
func eachLoop(nodes []Node, visit func(*Loop)) {
	for _, node := range nodes {
		if loop, ok := node.(*Loop); ok {
			visit(loop)
			eachLoop(loop.Body, visit)
		}
	}
}

const (
	stencil = "y[i, j] = case { i, j | i = 0 or j = 0 or j = n-1 } : a[i, j];" +
		"{ i, j | i > 0, 0 < j < n-1 } : y[i-1, j-1] * y[i-1, j+1]; esac;"
	diffusion = "y[i, j] = case { i, j | i = 0 or j = 0 or j = n-1 } : a[i, j];" +
		"{ i, j | i > 0, 0 < j < n-1 } : y[i, j-1] * y[i-1, j+1]; esac;"
	mirrored = "y[i, j] = case { i, j | i = 0 or j = 0 } : a[i, j];" +
		"{ i, j | i > 0, j > 0 } : y[i, j-1] * y[i-1, n-1-j]; esac;"
	thereAndBack = "y : MATRIX; output z : MATRIX;" + rowSums +
		"z[i, j] = case { i, j | j = n-1 } : y[i, j]; { i, j | j < n-1 } : z[i, j+1] + y[i, j]; esac;"
	product = "output y : MATRIX; y[i, j] = reduce(+, { k | 0 <= k < n }, a[i, k] * a[k, j]);"
)

func TestGangs(t *testing.T) {
	const output = "output y : MATRIX;"
	checkExamples(t, func(s *Schedule) (gangs []string) {
		eachLoop(s.Root, func(loop *Loop) {
			if loop.Jammed {
				gangs = append(gangs, "jam "+loop.Name)
			}
			for _, stage := range loop.Stages() {
				line, ok := stage.Inner.(*Line)
				if !ok || line.Gang == nil {
					continue
				}
				g := line.Gang
				kind := map[bool]string{true: "along", false: "across"}[g.Along]
				gangs = append(gangs, fmt.Sprintf("%s %s skew=%d most=%d", kind, loop.Name, g.Skew, g.Most))
				for _, name := range slices.Sorted(maps.Keys(g.Kept)) {
					gangs = append(gangs, fmt.Sprint("keeps ", name, g.Kept[name]))
				}
				if g.Rim != nil {
					gangs = append(gangs, "whole")
				}
			}
		})
		return gangs
	}, []example{
		{name: "independent rows", source: output + rowSums, want: "across i skew=0 most=64 whole"},
		{name: "turned off", source: output + rowSums, options: Options{NoAcross: true}},
		{name: "wavefront", source: output + wavefront, want: "across i skew=1 most=64"},
		{name: "no skew", source: output + wavefront, options: Options{NoSkew: true}},
		{name: "reads ahead in the row before", source: output + diffusion, want: "across i skew=2 most=64"},
		{name: "reads the whole row before", source: output + mirrored},
		{name: "only the last row is wanted", source: lastRow + wavefront, want: "across i skew=1 most=64 keeps y{1 1}"},
		{name: "stencil", source: lastRow + stencil, want: "along i skew=1 most=64 keeps y{1 2}"},
		{name: "stages", source: thereAndBack, want: "across i skew=0 most=16 across i skew=0 most=16"},
		{name: "product", source: product, want: "jam i across j skew=0 most=64 whole"},
		{name: "not jammed", source: product, options: Options{NoJam: true}, want: "across j skew=0 most=64 whole"},
	})
}

func TestStagesWidenStorageToAWindow(t *testing.T) {
	checkExamples(t, func(s *Schedule) []string { return []string{fmt.Sprint(s.Storage["y"].Fold)} }, []example{
		{name: "gangs", source: thereAndBack, want: "[16 0]"},
		{name: "none", source: thereAndBack, options: Options{NoAcross: true}, want: "[1 0]"},
	})
}

func TestTiles(t *testing.T) {
	const output = "output y : MATRIX;"
	checkExamples(t, func(s *Schedule) (tiles []string) {
		eachLoop(s.Root, func(loop *Loop) {
			if t := loop.Tiling; t != nil {
				tiles = append(tiles, fmt.Sprintf("%s skew=%d independent=%t", loop.Name, t.Skew, t.Independent))
			}
		})
		return tiles
	}, []example{
		{name: "nothing shared", source: output + rowSums},
		{name: "upright", source: output + wavefront, options: Options{NoAcross: true}, want: "i skew=0 independent=false"},
		{
			// The next row but one takes the cell that the strip on the right has yet to read.
			name: "folded storage needs a skew too", options: Options{NoJam: true}, want: "i skew=1 independent=false",
			source: lastRow + "y[i, j] = case { i, j | i = 0 or j = 0 } : a[i, j];" +
				"{ i, j | i > 0, j > 0 } : y[i-1, j-1] * y[i-1, j]; esac;",
		},
		{name: "reads the whole row before", source: output + mirrored},
		{name: "product", source: product, want: "i skew=0 independent=true"},
	})
}
