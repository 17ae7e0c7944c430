package data

// Which mark is the decimal one in a CSV file.

import (
	"regexp"
	"slices"
	"strings"
)

// sighting is a number with some mark: the first that is certain, or else the last.
type sighting struct {
	cell    string
	line    int
	alone   bool // its row has no other cell
	certain bool // it cannot be a count of thousands
}

func (s *sighting) add(later sighting) {
	if !s.certain && later.cell != "" {
		*s = later
	}
}

type decimalMarks struct {
	point, comma sighting // in the columns that are used
	continental  sighting // in any column: a cell as they write it where a point sets off thousands
}

var (
	continentalDate   = regexp.MustCompile(`^\d\d?\.\d\d?\.\d{4}\b`)
	continentalNumber = regexp.MustCompile(
		`^[-+]?(\d{1,3}(\.\d{3})+,\d+|\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+)(\s?[%€])?$`)
)

// firstMarks returns what the first row's dates suggest. Commas between the cells speak against decimal commas.
func (t *table) firstMarks() (m decimalMarks) {
	if len(t.top) > 0 && t.separator != ',' {
		if k := slices.IndexFunc(t.top[0].cells, continentalDate.MatchString); k >= 0 {
			m.continental = sighting{cell: t.top[0].cells[k], line: t.top[0].line}
		}
	}
	return m
}

func (m *decimalMarks) see(r *row, used []int) {
	for _, column := range used {
		cell, seen := r.cell(column), &m.point
		if strings.IndexByte(cell, ',') >= 0 {
			seen = &m.comma
		}
		if !seen.certain {
			if decimal, grouped := classify(cell); decimal {
				*seen = sighting{cell, r.line, len(r.cells) == 1, !grouped}
			}
		}
	}
	if m.point.certain || m.continental.certain {
		return
	}
	for _, cell := range r.cells {
		if strings.IndexByte(cell, ',') >= 0 && continentalNumber.MatchString(cell) {
			m.continental = sighting{cell: cell, line: r.line, certain: true}
		}
	}
}

func (m *decimalMarks) add(later decimalMarks) {
	m.point.add(later.point)
	m.comma.add(later.comma)
	m.continental.add(later.continental)
}

func (m decimalMarks) clone() decimalMarks {
	for _, s := range []*sighting{&m.point, &m.comma, &m.continental} {
		s.cell = strings.Clone(s.cell)
	}
	return m
}

// classify reports whether a cell is a number with one mark, and whether that might set off thousands, as in 1,234.
func classify(cell string) (decimal, grouped bool) {
	whole, rest := cutDigits(cutSign(cell))
	if rest == "" || rest[0] != '.' && rest[0] != ',' {
		return false, false
	}
	fraction, rest := cutDigits(rest[1:])
	if rest == "" {
		return fraction != "", len(fraction) == 3 && whole != "" && len(whole) <= 3 && whole[0] != '0'
	}
	exponent, after := cutDigits(cutSign(rest[1:]))
	return fraction != "" && (rest[0] == 'e' || rest[0] == 'E') && exponent != "" && after == "", false
}

func cutSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return strings.TrimPrefix(text, "−")
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end], text[end:]
}

// settleDecimalMark refuses to guess whether 1,234 is a thousand or about one, and likewise 1.234 between semicolons
// or beside decimal commas, unless another number that is used shows which mark is the decimal one.
func (t *table) settleDecimalMark(marks decimalMarks) error {
	const doubt = "%s may be a decimal or a count of thousands; save the file with commas between the cells, " +
		"decimal points and no thousands separators"
	switch point, comma := marks.point, marks.comma; {
	case comma.cell != "" && point.cell != "":
		return t.fault(comma.line, "%s has a comma, but %s on line %d has a point; "+
			"use one decimal mark and no thousands separators", comma.cell, point.cell, point.line)
	case comma.cell != "" && !comma.certain:
		return t.fault(comma.line, doubt, comma.cell)
	case point.cell != "" && !point.certain && t.separator == ';' && !point.alone:
		return t.fault(point.line, doubt, point.cell)
	case point.cell != "" && !point.certain && marks.continental.cell != "":
		return t.fault(point.line, "beside %s on line %d, "+doubt,
			marks.continental.cell, marks.continental.line, point.cell)
	}
	t.decimalComma = marks.comma.certain
	return nil
}
