package data

// The rows of a CSV file. It is cut into blocks of whole rows, each of which can be read alone.

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// blockSize is a variable so that tests can put a seam after every row.
var blockSize = 1 << 18

// row is a record that is not a blank line, with its cells trimmed.
type row struct {
	line, lastLine int
	cells          []string
}

// cell returns the text in a column, which is empty past the end of a short row.
func (r *row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// width returns the number of cells up to the last that is not empty.
func (r *row) width() int {
	width := len(r.cells)
	for width > 0 && r.cells[width-1] == "" {
		width--
	}
	return width
}

func (r *row) clone() *row { return &row{r.line, r.lastLine, slices.Clone(r.cells)} }

// block is a range of a file that starts and ends between rows.
type block struct {
	offset int64
	size   int
	line   int // its first
}

// cutBlocks cuts a text at line ends that are outside quotes.
func cutBlocks(text *io.SectionReader) ([]block, error) {
	var blocks []block
	buffer := make([]byte, min(int64(blockSize), text.Size()))
	for next := (block{line: 1}); next.offset < text.Size(); {
		left := text.Size() - next.offset
		window := buffer[:min(int64(len(buffer)), left)]
		if err := readAt(text, window, next.offset); err != nil {
			return nil, err
		}
		if int64(len(window)) < left {
			window = wholeRows(window)
		}
		if next.size = len(window); next.size == 0 {
			buffer = make([]byte, min(2*int64(len(buffer)), left))
			continue
		}
		blocks = append(blocks, next)
		next = block{offset: next.offset + int64(next.size), line: next.line + bytes.Count(window, []byte("\n"))}
	}
	return blocks, nil
}

func wholeRows(text []byte) []byte {
	for quotes := bytes.Count(text, []byte(`"`)); ; {
		end := bytes.LastIndexByte(text, '\n')
		if quotes -= bytes.Count(text[end+1:], []byte(`"`)); end < 0 || quotes%2 == 0 {
			return text[:end+1]
		}
		text = text[:end]
	}
}

var errChanged = errors.New("the file changed while it was being read")

func readAt(text io.ReaderAt, into []byte, offset int64) error {
	switch n, err := text.ReadAt(into, offset); {
	case n == len(into):
		return nil
	case err == io.EOF:
		return errChanged
	default:
		return err
	}
}

var blockBuffers = sync.Pool{New: func() any { return new([]byte) }}

// read lends the text of a block to a function, which must clone what it keeps.
func (b block) read(text io.ReaderAt, use func(content string) error) error {
	buffer := blockBuffers.Get().(*[]byte)
	defer blockBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], b.size)[:b.size]
	if err := readAt(text, *buffer, b.offset); err != nil {
		return err
	}
	return use(unsafe.String(unsafe.SliceData(*buffer), b.size))
}

// visitRows calls visit on each row of a text that starts on some line, until it returns false. The row is reused.
func visitRows(text string, line int, separator byte, visit func(*row) bool) error {
	// Splitting a line is much faster than encoding/csv, which takes over at the first quote that is not simple.
	var ends [256]bool
	ends[separator], ends['\n'], ends['"'] = true, true, true
	r := &row{}
	for start := 0; start < len(text); line++ {
		cells, rowStart := r.cells[:0], start
		for more := true; more; {
			end := start
			for end < len(text) && !ends[text[end]] {
				end++
			}
			cell := text[start:end]
			if end < len(text) && text[end] == '"' {
				inside, length := simplyQuoted(text[start:], separator)
				if length == 0 {
					return visitQuotedRows(strings.NewReader(text[rowStart:]), line, separator, visit)
				}
				cell, end = inside, start+length
			}
			if cell != "" && (mayBeSpace(cell[0]) || mayBeSpace(cell[len(cell)-1])) {
				cell = strings.TrimSpace(cell)
			}
			cells, start, more = append(cells, cell), end+1, end < len(text) && text[end] == separator
		}
		blank := len(cells) == 1 && cells[0] == "" && !strings.HasPrefix(text[rowStart:], `""`)
		if r.line, r.lastLine, r.cells = line, line, cells; !blank && !visit(r) {
			break
		}
	}
	return nil
}

// simplyQuoted returns the inside and the length of a text's first cell, if that is in quotes and holds no other quote
// or line end. Otherwise the length is 0.
func simplyQuoted(text string, separator byte) (inside string, length int) {
	end := 1
	for end < len(text) && text[end] != '"' && text[end] != '\n' {
		end++
	}
	switch {
	case text[0] != '"' || end+1 >= len(text) || text[end] != '"':
	case text[end+1] == separator || text[end+1] == '\n':
		return text[1:end], end + 1
	case strings.HasPrefix(text[end+1:], "\r\n"):
		return text[1:end], end + 2
	}
	return "", 0
}

func mayBeSpace(c byte) bool { return c <= ' ' || c >= utf8.RuneSelf }

func visitQuotedRows(text io.Reader, line int, separator byte, visit func(*row) bool) error {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = rune(separator), -1, separator != '\t'
	reader.ReuseRecord = true
	for r := new(row); ; {
		cells, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
				syntax.StartLine, syntax.Line = syntax.StartLine+line-1, syntax.Line+line-1
			}
			return err
		}
		first, column := reader.FieldPos(0)
		quotesAlone := cells[0] == "" && column == 1 // a line of spaces has its cell after them
		last, _ := reader.FieldPos(len(cells) - 1)
		*r = row{first + line - 1, last + line - 1 + strings.Count(cells[len(cells)-1], "\n"), cells}
		for k, cell := range cells {
			cells[k] = strings.TrimSpace(cell)
		}
		if blank := len(cells) == 1 && cells[0] == "" && !quotesAlone; !blank && !visit(r) {
			return nil
		}
	}
}

// firstRows returns the rows among which a header may be, or those before a fault: under the wrong separator, quotes
// make no sense.
func firstRows(text *io.SectionReader, separator byte) (rows []row) {
	const enoughBytes = 1 << 20 // so that a wide matrix is not read whole for each separator
	head := io.NewSectionReader(text, 0, text.Size())
	visitQuotedRows(head, 1, separator, func(r *row) bool {
		rows = append(rows, *r.clone())
		position, _ := head.Seek(0, io.SeekCurrent)
		return len(rows) < maxTitleRows && position < enoughBytes
	})
	return rows
}
