package main

// Redon, section 15.1: partial sums by each method. The thesis gives seconds on a Cray Y-MP, for a million values.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/plot"
)

func init() { experiments["sums"] = sums }

func sums(l *lab) ([]table, error) {
	sizes := []int64{1e3, 1e4, 1e5, 1e6, 1e7}
	by := func(label string, method codegen.Method) entry {
		return entry{label: label, tuning: codegen.Tuning{Method: method}, forced: true}
	}
	// A sum of reals must not step down, so it takes only the log-step scan. The other methods need integers.
	integers, err := l.speedUps("corpus/core/cumsum_int.sys", sizes,
		by("integers, partition", codegen.Partition),
		by("integers, raking", codegen.Raking),
		by("integers, log-step scan", codegen.Consecutive))
	if err != nil {
		return nil, err
	}
	reals, err := l.speedUps("corpus/core/cumsum.sys", sizes,
		by("reals, log-step scan", codegen.Consecutive),
		entry{label: "reals, all threads", threaded: true})
	const sequential = 0.35
	return []table{{
		title: "Partial sums", x: plot.Axis{Label: "values", Log: true}, y: speedUp, columns: numbered(sizes...),
		rows: slices.Concat(integers, reals, []row{
			published("partition, 0.17 s", none, none, none, sequential/0.17, none),
			published("BLAS1 library, 0.11 s", none, none, none, sequential/0.11, none),
			published("loop raking in C, 0.09 s", none, none, none, sequential/0.09, none),
		}),
	}}, err
}
