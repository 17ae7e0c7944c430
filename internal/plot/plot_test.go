package plot_test

import (
	"encoding/xml"
	"math"
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/plot"
)

func TestTextStaysTextWhateverTheData(t *testing.T) {
	const hostile = `</text><script>alert("&")</script>`
	for name, points := range map[string][]plot.Point{
		"ordinary":  {{X: 1, Y: 2}, {X: 1000, Y: 30}},
		"one point": {{X: 1, Y: 0.5}},
		"extreme":   {{X: 0, Y: 0}, {X: 1, Y: math.NaN()}, {X: 2, Y: math.Inf(1)}, {X: 3, Y: 1}},
		"empty":     nil,
	} {
		for _, log := range []bool{false, true} {
			axis := plot.Axis{Label: hostile, Log: log}
			svg, err := plot.SVG(plot.Plot{Title: hostile, X: axis, Y: axis, Series: []plot.Series{
				{Name: "ours", Points: points}, {Name: "theirs", Points: points, Reference: true},
			}})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			var image struct {
				Texts []string `xml:"g>text"`
			}
			if err := xml.Unmarshal(svg, &image); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if !slices.Contains(image.Texts, hostile) || slices.Contains(image.Texts, "theirs") != (points != nil) {
				t.Errorf("%s: the texts are %q", name, image.Texts)
			}
		}
	}
}
