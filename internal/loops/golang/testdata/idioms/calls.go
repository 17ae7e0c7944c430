package idioms

func clamp(v, low, high int) int {
	if v < low {
		return low
	} else if v > high {
		return high
	}
	return v
}

func Battery(flows []int, capacity int) (charge int) {
	for _, f := range flows {
		charge = clamp(charge+f, 0, capacity)
	}
	return
}

func order(a, b int) (low, high int) {
	if a > b {
		return b, a
	}
	low, high = a, b
	return
}

func SeveralResults(x []int) (sum int) {
	for i := 1; i < len(x); i++ {
		low, high := order(order(x[i], x[i-1]))
		sum += 2*high - low
	}
	return
}

func smooth(x []float64, k float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		if y[i] = v; i > 0 {
			y[i] += y[i-1] / k
		}
	}
	return y
}

func checkLengths(series ...[]float64) {
	for i := 1; i < len(series); i++ {
		if len(series[i]) != len(series[0]) {
			panic("the lengths differ")
		}
	}
}

func sumOf(terms ...float64) (sum float64) {
	for _, term := range terms {
		sum += term
	}
	return
}

func Chained(a, b []float64) []float64 {
	checkLengths(a, b)
	fast, slow := smooth(a, 2), smooth(smooth(b, 4), 8)
	for i := range fast {
		fast[i] = sumOf(fast[i], -slow[i], 1)
	}
	return fast
}

func fold(x []int, step func(int, int) int) (acc int) {
	for _, v := range x {
		acc = step(acc, v)
	}
	return
}

func Closures(x []int, k int) (int, int) {
	calls := 0
	weigh := func(acc, v int) int {
		calls++
		return acc*k + v
	}
	result := fold(x, weigh)
	return result, calls
}

func ThroughPointers(x []int, total *int) {
	for i := range x {
		p := &x[i]
		i = 0
		*p += *total
		*total = *p
	}
}

type Gains struct{ B0, A1 float64 }

type Filter struct {
	Gains
	Z    [2]float64
	Seen int
	Name string
}

func (f *Filter) step(x float64) float64 {
	y := float64(f.B0*x) + f.Z[0]
	f.Z[0], f.Z[1] = f.Z[1]-float64(f.A1*y), x
	f.Seen++
	return y
}

func (f *Filter) Run(dst, src []float64) {
	for i, x := range src {
		dst[i] = f.step(x)
	}
}

func (f Filter) Preview(src []float64) (last float64) {
	for _, x := range src {
		last = f.step(x)
	}
	return
}

type Series []int

func (s Series) size() int { return len(s) }

func (s Series) Total() (total int) {
	for i := 0; i < s.size(); i++ {
		total += s[i]
	}
	return
}

type Accumulator[T Number] struct{ Sum T }

func (a *Accumulator[T]) add(v T) { a.Sum += v }

func (a *Accumulator[T]) AddAll(x []T) {
	for _, v := range x {
		a.add(v)
	}
}

type span struct{ low, high int }

func newSpan(v int) *span { return &span{low: v, high: v} }

func (s span) with(v int) span { return span{min(s.low, v), max(s.high, v)} }

func LocalStruct(x []int) int {
	s := newSpan(x[0])
	for _, v := range x {
		*s = s.with(v)
	}
	return s.high - s.low
}
