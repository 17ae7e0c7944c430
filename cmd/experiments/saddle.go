package main

// Redon, section 15.3: the extremes of each row and column of a matrix, with and without their positions.

import "github.com/scandetect/scandetect/internal/plot"

func init() { experiments["saddle"] = saddle }

func saddle(l *lab) (tables []table, _ error) {
	sides := []int64{1000, 4000}
	for _, part := range []struct {
		title, path string
		published   []row
	}{
		{"Saddle points, with positions", "corpus/thesis/saddle.sys", []row{
			published("detector", 1.5, 1.8),
			published("assembler, estimated", 1.9, 2.2),
			published("vector and parallel", 1.3, 1.8),
		}},
		{"Without positions", "corpus/thesis/extremes.sys", []row{published("detector", 6.8, 7.9)}},
	} {
		rows, err := l.speedUps(part.path, sides,
			entry{label: "the thesis's steps, `--disable fuse`", disable: []string{"fuse"}},
			entry{label: "fused"},
			entry{label: "fused, all threads", threaded: true})
		if err != nil {
			return nil, err
		}
		tables = append(tables,
			table{part.title, plot.Axis{Label: "side"}, speedUp, numbered(sides...), append(rows, part.published...)})
	}
	return tables, nil
}
