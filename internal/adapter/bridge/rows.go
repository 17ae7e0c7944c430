package bridge

// FirstWidth returns the length of a matrix's first row, or -1 if it has none.
func FirstWidth[T any](rows [][]T) int {
	if len(rows) == 0 {
		return -1
	}
	return len(rows[0])
}

// Width is FirstWidth, or -1 if the rows differ in length.
func Width[T any](rows [][]T) int {
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			return -1
		}
	}
	return FirstWidth(rows)
}

// Flat returns some rows as one slice, if they have a width and follow one another in one array, and otherwise nil.
func Flat[T any](rows [][]T, width int) []T {
	if len(rows) == 0 || width == 0 || len(rows[0]) != width || cap(rows[0])/width < len(rows) {
		return nil
	}
	flat := rows[0][:len(rows)*width]
	for k, row := range rows {
		if &row[0] != &flat[k*width] {
			return nil
		}
	}
	return flat
}

// Gather copies the start of each row into a flat slice.
func Gather[T any](flat []T, rows [][]T, width int) {
	for k, row := range rows {
		copy(flat[k*width:], row[:width])
	}
}

// Cut returns the rows of a flat slice, none of which has room to grow into the next.
func Cut[T any](flat []T, width int) [][]T {
	rows := make([][]T, len(flat)/width)
	for k := range rows {
		rows[k] = flat[k*width:][:width:width]
	}
	return rows
}
