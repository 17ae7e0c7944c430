package explain

// The geometry of a picture of a domain.

import (
	"cmp"
	"fmt"
	"maps"
	"math/cmplx"
	"slices"
)

// In pixels.
const (
	pitch  = 42 // from point to point
	radius = 11 // as in page.html
	gutter = 46 // for the labels of an axis
)

type cell struct{ row, column int }

func (c cell) centre() (x, y int) {
	return gutter + c.column*pitch + pitch/2, gutter + c.row*pitch + pitch/2
}

// link is a dependence between two points.
type link struct {
	from, to cell
	kind     linkKind
}

// linkKind is a class of page.css.
type linkKind string

const (
	fixed    linkKind = "plain"
	scanning linkKind = "scan"     // the step of a scan
	possible linkKind = "possible" // through a subscript that is computed from data
)

func (l link) isShort() bool {
	rows, columns := l.to.row-l.from.row, l.to.column-l.from.column
	return rows*rows+columns*columns <= 2
}

type tile struct{ band, strip int64 }

type plane struct {
	Left, Width, Height int
	Labels              []label
	Points              []dot
	Arrows              []arrow
	Tiles               []patch
	Borders             string // between tiles, as a path
}

type label struct {
	X, Y   int
	Text   string
	IsName bool
}

type dot struct {
	X, Y, Hue, Step int
	Name            string
}

type arrow struct {
	Path string
	Kind linkKind
}

// patch is the part of a tile under one point.
type patch struct {
	X, Y, Side int
	IsDark     bool
}

func newPlane(view slice) plane {
	p := plane{Width: gutter + view.columns*pitch + 8, Height: gutter + view.rows*pitch + 8}
	indices := view.variable.Indices
	p.Labels = []label{{gutter + view.columns*pitch/2, 16, clip(indices[view.across]) + " →", true}}
	for column := range view.columns {
		x, _ := cell{0, column}.centre()
		p.Labels = append(p.Labels, label{x, gutter - 9, fmt.Sprint(view.origin[view.across] + int64(column)), false})
	}
	if view.down >= 0 {
		p.Labels = append(p.Labels, label{gutter / 2, gutter - 9, clip(indices[view.down]) + " ↓", true})
		for row := range view.rows {
			_, y := cell{row, 0}.centre()
			p.Labels = append(p.Labels, label{gutter / 2, y, fmt.Sprint(view.origin[view.down] + int64(row)), false})
		}
	} else {
		p.Left, p.Width = gutter-8, p.Width-gutter+8 // there are no rows to label
	}
	return p
}

// interest ranks the planes through one domain.
func (p plane) interest() int { return len(p.Arrows) + len(p.Tiles) + len(p.Points) }

func (p *plane) addPoint(at cell, hue, step int, name string) {
	x, y := at.centre()
	p.Points = append(p.Points, dot{x, y, hue, step, name})
}

// addArrow runs from rim to rim, and bows around the points on its way.
func (p *plane) addArrow(l link) {
	position := func(c cell) complex128 {
		x, y := c.centre()
		return complex(float64(x), float64(y))
	}
	from, to := position(l.from), position(l.to)
	middle := (from + to) / 2
	if !l.isShort() {
		middle += towards(from, to, 0.85*pitch) * 1i
	}
	start, end := from+towards(from, middle, radius), to+towards(to, middle, radius+1)
	p.Arrows = append(p.Arrows, arrow{fmt.Sprintf("M%.0f %.0fQ%.0f %.0f %.0f %.0f",
		real(start), imag(start), real(middle), imag(middle), real(end), imag(end)), l.kind})
}

// towards returns a step of some length from one position to another.
func towards(from, to complex128, length float64) complex128 {
	return (to - from) * complex(length/cmplx.Abs(to-from), 0)
}

func (p *plane) addTiles(tiles map[cell]tile) {
	inOrder := func(a, b cell) int { return cmp.Or(a.row-b.row, a.column-b.column) }
	for _, at := range slices.SortedFunc(maps.Keys(tiles), inOrder) {
		own := tiles[at]
		x, y := at.centre()
		x, y = x-pitch/2, y-pitch/2
		p.Tiles = append(p.Tiles, patch{x, y, pitch, (own.band+own.strip)%2 != 0})
		if above, ok := tiles[cell{at.row - 1, at.column}]; ok && above != own {
			p.Borders += fmt.Sprintf("M%d %dh%d", x, y, pitch)
		}
		if left, ok := tiles[cell{at.row, at.column - 1}]; ok && left != own {
			p.Borders += fmt.Sprintf("M%d %dv%d", x, y, pitch)
		}
	}
}
