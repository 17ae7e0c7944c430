package bridge

import "unsafe"

// Width returns the length of a matrix's rows, or -1 if it has none or they differ.
func Width[T any](rows [][]T) int {
	if len(rows) == 0 {
		return -1
	}
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			return -1
		}
	}
	return len(rows[0])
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

// Scatter undoes Gather. Unless before is nil, it stores only the elements that differ from those there.
func Scatter[T any](rows [][]T, flat []T, width int, before []T) {
	for k, row := range rows {
		if before == nil {
			copy(row[:width], flat[k*width:])
			continue
		}
		switch now, old := flat[k*width:][:width], before[k*width:][:width]; unsafe.Sizeof(row[0]) {
		case 1:
			storeChanges(Reslice[uint8](row), Reslice[uint8](now), Reslice[uint8](old))
		case 2:
			storeChanges(Reslice[uint16](row), Reslice[uint16](now), Reslice[uint16](old))
		case 4:
			storeChanges(Reslice[uint32](row), Reslice[uint32](now), Reslice[uint32](old))
		default:
			storeChanges(Reslice[uint64](row), Reslice[uint64](now), Reslice[uint64](old))
		}
	}
}

func storeChanges[Bits uint8 | uint16 | uint32 | uint64](row, now, old []Bits) {
	row, old = row[:len(now)], old[:len(now)]
	for j, bits := range now {
		if bits != old[j] {
			row[j] = bits
		}
	}
}

// Rows cuts a flat slice into rows, none of which has room to grow into the next.
func Rows[T any](flat []T, width int) [][]T {
	rows := make([][]T, len(flat)/width)
	for k := range rows {
		rows[k] = flat[k*width:][:width:width]
	}
	return rows
}
