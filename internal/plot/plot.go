// Package plot draws line plots as SVG.
package plot

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Plot is some lines over one pair of axes.
type Plot struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Series is one line.
type Series struct {
	Name   string
	Points []Point

	// Reference draws it dashed and without marks, as suits a limit or a published figure.
	Reference bool
}

// Point is a point of a line. One that the axes cannot show, such as NaN, is left out.
type Point = plotter.XY

const (
	width, height = 500, 300 // of each plot without its legend, in points
	margin        = 12
)

// palette is that of Okabe and Ito, which the colour-blind can tell apart.
var palette = []color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255},
	{86, 180, 233, 255}, {0, 0, 0, 255},
}

var marks = []draw.GlyphDrawer{
	draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.CrossGlyph{},
}

// SVG draws the plots one above another, each with its legend on the right.
func SVG(plots ...Plot) ([]byte, error) {
	var drawings []*plot.Plot
	var legends []plot.Legend
	var legendWidth vg.Length
	for _, p := range plots {
		drawing, legend, err := p.build()
		if err != nil {
			return nil, fmt.Errorf("the plot %q: %w", p.Title, err)
		}
		drawings, legends = append(drawings, drawing), append(legends, legend)
		const slack = 1.15 // for a viewer that has only a wider font
		legendWidth = max(legendWidth, slack*legend.Rectangle(draw.Canvas{}).Size().X+margin)
	}
	image := vgsvg.New(width+legendWidth, height*vg.Length(len(plots)))
	whole := draw.New(image)
	whole.SetColor(color.White)
	whole.Fill(whole.Rectangle.Path())
	rows := draw.Tiles{
		Rows: len(plots), Cols: 1, PadY: 2 * margin, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin,
	}
	for k, drawing := range drawings {
		row := rows.At(whole, 0, k)
		drawing.Draw(draw.Crop(row, 0, -legendWidth, 0, 0))
		legends[k].Draw(draw.Crop(row, width-margin, 0, 0, -2*margin))
	}
	var text bytes.Buffer
	_, err := image.WriteTo(&text)
	// Few machines have the font that the text was measured in, but these have the same widths.
	return bytes.ReplaceAll(text.Bytes(), []byte("font-family:Liberation Sans"),
		[]byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif")), err
}

func (p Plot) build() (*plot.Plot, plot.Legend, error) {
	drawing, legend := plot.New(), plot.NewLegend()
	drawing.Title.Text, drawing.Title.Padding, drawing.Title.TextStyle.Font = p.Title, margin/2, sans(12)
	legend.Top, legend.Left, legend.Padding, legend.TextStyle.Font = true, true, 4, sans(10)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{228}, color.Gray{228}
	drawing.Add(grid)
	var xs []float64
	for k, series := range p.Series {
		points := slices.DeleteFunc(slices.Clone(series.Points), func(at Point) bool {
			return !p.X.shows(at.X) || !p.Y.shows(at.Y)
		})
		if len(points) == 0 {
			continue
		}
		line, dots, err := plotter.NewLinePoints(plotter.XYs(points))
		if err != nil {
			return nil, legend, err
		}
		line.Color, line.Width = palette[k%len(palette)], 1.5
		dots.Color, dots.Shape = line.Color, marks[k%len(marks)]
		if series.Reference {
			line.Dashes = []vg.Length{6, 3}
			if len(points) > 1 {
				dots.Radius = 0
			}
		}
		drawing.Add(line, dots)
		legend.Add(series.Name, line, dots)
		for _, at := range points {
			xs = append(xs, at.X)
		}
	}
	drawing.Y.Max += 0.04 * math.Abs(drawing.Y.Max)
	if !p.Y.Log {
		drawing.Y.Min = min(drawing.Y.Min, 0)
	}
	p.X.apply(&drawing.X, xs)
	p.Y.apply(&drawing.Y, nil)
	return drawing, legend, nil
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}
