package main

// Kawabata, Taniguchi and Tsuda, sections 4.2 and 4.3: four ways to parallelise a bulk recurrence of 2^21 points. Their
// text gives type4's speed-up on 16 processors, and how much faster it is than type1 and type3.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/plot"
)

func init() { experiments["kawabata"] = kawabata }

// bulkTypes holds the passes that each type does without; see docs/detection.md.
var bulkTypes = [][]string{{"substitute", "fuse"}, {"substitute"}, {"cut"}, nil}

const bulkLength = 1 << 21

func kawabata(l *lab) (tables []table, _ error) {
	reported := func(label string, type4, overType1, overType3 float64) row {
		return published(label, type4/overType1, none, type4/overType3, type4)
	}
	const threads, ranks = "16 threads, GP7000F", "16 ranks, SR2201"
	for _, loop := range []struct {
		title, path string
		published   []row
	}{
		{"The loop of figure 4", "corpus/structure/bulk4.sys",
			[]row{reported(threads, 8.1, 1.25, 1.056), reported(ranks, 7.5, 1.82, 1.049)}},
		{"The loop of figure 18", "corpus/structure/bulk18.sys",
			[]row{reported(threads, 8.6, 1.47, 1.19), reported(ranks, 8.5, 3.4, 1.9)}},
	} {
		rows, err := bulkRows(l, loop.path)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table{
			loop.title, plot.Axis{Label: "type"}, speedUp, numbered(1, 2, 3, 4), slices.Concat(rows, loop.published),
		})
	}
	return tables, nil
}

func bulkRows(l *lab, path string) ([]row, error) {
	var types, entries []entry
	for k, disable := range bulkTypes {
		e := entry{label: fmt.Sprint("type", k+1), disable: disable, forced: true}
		types, entries = append(types, e), append(entries, e)
		e.threaded = true
		entries = append(entries, e)
	}
	rows := []row{{label: "one thread"}, {label: "all threads"}}
	onThreads, err := l.speedUps(path, []int64{bulkLength}, entries...)
	for k, m := range onThreads {
		rows[k%2].values = append(rows[k%2].values, m.values...)
	}
	if err != nil || !l.hasMPI() {
		return rows, err
	}
	measured, err := l.distributed(path, bulkLength, []int64{2}, types...)
	ranks := row{label: "2 ranks"}
	for _, m := range measured {
		ranks.values = append(ranks.values, m[0].speedUp)
	}
	return append(rows, ranks), err
}
