package data

// Where the data of a CSV file starts: its separator, its titles and the rows of its header.

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 100

var separators = []byte{';', '\t', '|', ','}

// findTable takes as the header the first row that holds the most names, under any separator. A comment, which is how
// NumPy writes a header, must hold more than any other row. It returns nil if no row holds any.
func findTable(path string, text *io.SectionReader, countNames func(labels []string) int) (best *table) {
	most := 0
	for _, separator := range separators {
		rows := firstRows(text, separator)
		for k, r := range rows {
			rank := 0
			if after, marked := strings.CutPrefix(r.cells[0], "#"); marked {
				bare := slices.Concat([]string{strings.TrimSpace(after)}, r.cells[1:])
				if rank = -1; countNames(bare) > countNames(r.cells) {
					r.cells = bare
				}
			}
			if countNames(r.cells) == 0 {
				continue
			}
			t := &table{path: path, text: text, separator: separator, header: r, above: r.lastLine, top: rows[k+1:]}
			t.passHeaderRows(countNames(r.cells[:1]) > 0)
			t.titled = k > 0 || t.above > r.lastLine
			if rank += 2 * countNames(t.header.cells); rank > most {
				best, most = t, rank
			}
		}
	}
	return best
}

// passHeaderRows passes over the further rows of a header, such as units or tickers. Each must show that it is one, as
// a row of other words may as well be data with faulty values.
func (t *table) passHeaderRows(readsFirst bool) {
	first := slices.IndexFunc(t.top, isData)
	if first < 0 {
		return
	}
	data, corner, hasLevels := t.top[first], t.header.cells[0], false
	for _, r := range t.top[:first] {
		for column, cell := range r.cells {
			if cell != "" && isWord(data.cell(column)) { // a label, like those below it
				if tickerName.MatchString(r.cells[0]) {
					t.doubtful = r.line
				}
				return
			}
		}
		// pandas names its index in a row of its own, but so may a row of missing values be labelled.
		label, isAlone := r.cells[0], len(t.header.cells) > 1 && r.width() == 1
		namesIndex := hasLevels || indexName.MatchString(label) && (corner == "" || levelName.MatchString(corner))
		switch {
		case r.width() > 1 && (levelName.MatchString(label) || label == "" && mostly(ticker, r.cells)):
			hasLevels = true
		case slices.ContainsFunc(r.cells, unit.MatchString) || mostly(bareUnit, r.cells) && (!isAlone || readsFirst):
		case isAlone && len(r.cells) > 1 && namesIndex:
			t.header.cells = slices.Concat([]string{label}, t.header.cells[1:])
		default:
			t.doubtful = r.line
			return
		}
		t.above, t.top = r.lastLine, t.top[1:]
	}
}

// mostly reports whether over half of the cells that are filled match a pattern.
func mostly(pattern *regexp.Regexp, cells []string) bool {
	lead := 0
	for _, cell := range cells {
		if pattern.MatchString(cell) {
			lead++
		} else if cell != "" {
			lead--
		}
	}
	return lead > 0
}

const (
	tickerNames = `tickers?|symbols?`
	unitFactor  = `([GMkhdcmuµμn]?(m|s|g|l|L|A|K|V|W|Wh|J|N|Pa|Hz|B|T|F|C|Ω|mol|bar|rad|eV)|°[CF]|` +
		`(?i:h|d|t|hr|yr|sec|min|deg[CF]?|dB|ppm|ppb|rpm|psi|mph|ft|in|lb|pct|pcs|ohms?|utc|y[ymd/.-]+|hh:mm(:ss)?|` +
		`(second|minute|hour|day|year|met(er|re)|degree|volt|amp|watt|count|unit|share|dollar|euro)s?|percent|` +
		`celsius|kelvin|usd|eur|gbp|jpy|cny|chf|cad|aud|inr))[²³]?`
)

var (
	unit       = regexp.MustCompile(`^([(\[]\D.*[)\]]|[\p{Sc}%°])$`)
	bareUnit   = regexp.MustCompile(`^(-|` + unitFactor + `([/·* ]` + unitFactor + `)*)$`)
	ticker     = regexp.MustCompile(`^\^?[A-Z]{1,5}([-.=][A-Z]{1,3})?$`)
	tickerName = regexp.MustCompile(`(?i)^(` + tickerNames + `)$`)
	levelName  = regexp.MustCompile(`(?i)^(` + tickerNames + `|price|attributes?|fields?|units?|currency):?$`)
	indexName  = regexp.MustCompile(`(?i)^(date|time|datetime|timestamp|year|month|day|period|index|id)$`)
)

// isData reports whether a row cannot be part of a header.
func isData(r row) bool {
	if r.width() > 1 && tickerName.MatchString(r.cells[0]) {
		return false // a ticker may be a number
	}
	labels := slices.ContainsFunc(r.cells, isWord) || slices.ContainsFunc(r.cells, unit.MatchString)
	return !labels || slices.ContainsFunc(r.cells, func(cell string) bool {
		return !isWord(cell) && (strings.ContainsFunc(cell, unicode.IsDigit) || valueWord.MatchString(cell))
	})
}

var plainSigns = strings.NewReplacer(",", ".", "−", "-")

// isWord reports whether a cell has letters, and is no value, not even a missing one.
func isWord(cell string) bool {
	if !hasLetter(cell) || valueWord.MatchString(cell) || findClock(cell) != nil {
		return false
	}
	_, err := strconv.ParseFloat(plainSigns.Replace(cell), 64)
	return err != nil
}

// findGrid lays out a file that has no header. Its separator is the first that its last line holds, and its rows start
// below any of text.
func findGrid(path string, text *io.SectionReader) (*table, error) {
	tail := make([]byte, min(text.Size(), 1<<16))
	if err := readAt(text, tail, text.Size()-int64(len(tail))); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	tail = bytes.Trim(tail, " \r\n")
	last := tail[bytes.LastIndexAny(tail, "\r\n")+1:]
	t := &table{path: path, text: text, separator: ','}
	if k := slices.IndexFunc(separators, func(c byte) bool { return slices.Contains(last, c) }); k >= 0 {
		t.separator = separators[k]
	}
	rows := firstRows(text, t.separator)
	start := max(0, slices.IndexFunc(rows, func(r row) bool {
		return !isComment(r.cells[0]) && slices.ContainsFunc(r.cells, isValue)
	}))
	for start > 0 && rows[start-1].width() == 0 {
		start--
	}
	if t.top, t.titled = rows[start:], start > 1; start > 0 {
		t.above = rows[start-1].lastLine
	}
	return t, nil
}

func isComment(cell string) bool { return strings.HasPrefix(cell, "#") && !valueWord.MatchString(cell) }

// isValue reports whether a cell is a value, even a faulty or missing one, and so must not be passed over as a title.
func isValue(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	return cell != "" && (!unicode.IsLetter(first) && first != '_' || valueWord.MatchString(cell))
}

// valueWord matches the values that are not spelt in digits, with a spreadsheet's errors, such as #DIV/0!.
var valueWord = regexp.MustCompile(`(?i)^(true|false|[-+]?inf(inity)?|nan|#[a-z/0]+[!?]|##+|` +
	`\Q` + strings.Join(missingWords, `\E|\Q`) + `\E)$`)

// encodingHint returns what to add to the error for a name that a text seems to lack.
func encodingHint(path string, text *io.SectionReader) string {
	head := make([]byte, min(text.Size(), 1<<16))
	if readAt(text, head, 0) != nil {
		return ""
	} else if int64(len(head)) < text.Size() {
		head = head[:bytes.LastIndexByte(head, '\n')+1] // not within a character
	}
	if bytes.ContainsRune(head, utf8.RuneError) || slices.Contains(head, 0) {
		return fmt.Sprintf("; %s is not UTF-8, so a name in it may be misread: save it as UTF-8", path)
	}
	return ""
}
