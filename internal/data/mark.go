package data

// Which mark is the decimal one in a CSV file.

import "strings"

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

type decimalMarks struct{ point, comma sighting }

func (m *decimalMarks) see(r *row, cell string) {
	seen := &m.point
	if strings.IndexByte(cell, ',') >= 0 {
		seen = &m.comma
	}
	if !seen.certain {
		if decimal, grouped := classify(cell); decimal {
			*seen = sighting{cell, r.line, len(r.cells) == 1, !grouped}
		}
	}
}

func (m *decimalMarks) add(later decimalMarks) {
	m.point.add(later.point)
	m.comma.add(later.comma)
}

func (m decimalMarks) clone() decimalMarks {
	m.point.cell, m.comma.cell = strings.Clone(m.point.cell), strings.Clone(m.comma.cell)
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

// settleDecimalMark refuses to guess whether 1,234 is a thousand or about one, and likewise 1.234 between semicolons,
// unless another number shows which mark is the decimal one.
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
	}
	t.decimalComma = marks.comma.certain
	return nil
}
