package kernels

// Timestamps undoes delta-of-delta coding.
func Timestamps(coded []int32, first int64, times []int64) {
	var delta int64
	for i, c := range coded {
		delta += int64(c)
		first += delta
		times[i] = first
	}
}

// Unzigzag decodes differences that were folded to be small and not negative.
func Unzigzag(coded []uint32, values []int32) {
	var last int32
	for i, c := range coded {
		last += int32(c>>1) ^ -int32(c&1)
		values[i] = last
	}
}

// Fletcher is a checksum of two running sums that wrap.
func Fletcher(words []uint16) uint64 {
	var low, high uint32
	for _, w := range words {
		low += uint32(w)
		high += low
	}
	return uint64(high)<<32 | uint64(low)
}

// Columns gives each byte of a text its column.
func Columns(text []byte, column []int32) {
	var at int32
	for i, c := range text {
		column[i] = at
		at++
		if c == '\n' {
			at = 0
		}
	}
}

// Words counts the runs of bytes that are not blank.
func Words(text []byte) int {
	count, inWord := 0, false
	for _, c := range text {
		blank := c == ' ' || c == '\n' || c == '\t'
		if !blank && !inWord {
			count++
		}
		inWord = !blank
	}
	return count
}
