package scan

// Gang is one way for a back end to run several rows of a nest together.
type Gang struct {
	Kernel int // which of the generated loops it is
	Rows   int
	Pace   int // the points of one row in a vector, a power of two

	// It beats the other ways on rows that share at least Least points, and at most Most.
	Least, Most int
}

// Grain returns a number of rows that is a whole number of each of a back end's gangs, which come largest first.
func Grain(gangs []Gang) int {
	if len(gangs) == 0 {
		return 1
	}
	return gangs[0].Rows
}
