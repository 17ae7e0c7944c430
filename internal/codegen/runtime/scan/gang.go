package scan

// Gang is one way for a back end to run several rows of a nest together.
type Gang struct {
	Kernel int // which of the generated loops it is
	Rows   int
	Pace   int // the points of one row in a vector, a power of two

	// It beats the other ways on rows that share at least Least points, and at most Most.
	Least, Most int
}

// Grain returns the size of the largest gang that some rows can fill. The gangs come largest first, and each is a whole
// number of the next.
func Grain(gangs []Gang, rows int) int {
	for _, gang := range gangs {
		if gang.Rows <= rows {
			return gang.Rows
		}
	}
	return 1
}
