package main

// Chen, Zhang, Qiao, Feng and Gao: sweeps along both indices of a distributed array, as a pipeline or by moving the
// array between them. The pages that we have give no timings, only that each move takes at least p(p-1) messages.

import "github.com/scandetect/scandetect/internal/plot"

func init() { experiments["chen"] = chen }

func chen(l *lab) ([]table, error) {
	if !l.hasMPI() {
		return nil, nil
	}
	const side = 2000
	counts := []int64{1, 2, 4}
	entries := []entry{
		{label: "redistribution", redistribute: true},
		{label: "pipeline"},
		{label: "pipeline, strips of 8", strip: 8},
		{label: "pipeline, one strip", strip: side},
	}
	measured, err := l.distributed("corpus/nests/pipeline.sys", side, counts, entries...)
	if err != nil {
		return nil, err
	}
	tabulate := func(title string, y plot.Axis, figure func(onRanks) float64) table {
		t := table{title: title, x: plot.Axis{Label: "ranks"}, y: y, columns: numbered(counts...)}
		for k, e := range entries {
			r := row{label: e.label}
			for _, m := range measured[k] {
				r.values = append(r.values, figure(m))
			}
			t.rows = append(t.rows, r)
		}
		return t
	}
	count, volume := plot.Axis{Label: "in a call", Log: true}, plot.Axis{Label: "kB in a call", Log: true}
	messages := tabulate("Messages", count, func(m onRanks) float64 { return m.messages })
	messages.rows = append(messages.rows, published("the least for each redistribution", 0, 2, 12))
	return []table{
		tabulate("Three sweeps of 2,000 by 2,000", speedUp, func(m onRanks) float64 { return m.speedUp }),
		tabulate("Data sent", volume, func(m onRanks) float64 { return m.bytes / 1e3 }),
		messages,
	}, nil
}
