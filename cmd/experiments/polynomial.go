package main

// Redon, section 15.2: a complex polynomial at four degrees, on a Cray Y-MP.

import "github.com/scandetect/scandetect/internal/plot"

func init() { experiments["polynomial"] = polynomial }

func polynomial(l *lab) ([]table, error) {
	degrees := []int64{100, 1e3, 1e4, 1e5}
	rows, err := l.speedUps("corpus/thesis/polynomial.sys", degrees,
		entry{label: "the sums alone, `--disable merge,fuse`", disable: []string{"merge", "fuse"}},
		entry{label: "the thesis's steps, `--disable fuse`", disable: []string{"fuse"}},
		entry{label: "fused"},
		entry{label: "fused, all threads", threaded: true})
	return []table{{
		title: "A complex polynomial", x: plot.Axis{Label: "degree", Log: true}, y: speedUp,
		columns: numbered(degrees...),
		rows: append(rows,
			published("Cray's compiler, the sums alone", 2.2, 2.6, 2.7, 2.8),
			published("detector", 0.7, 2.8, 3.6, 3.8),
			published("assembler, estimated", 0.9, 3.0, 4.6, 5.0),
			published("vector, 4 processors", none, 2.0, 8.1, 10.2)),
	}}, err
}
