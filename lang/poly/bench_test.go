package poly_test

import "testing"

const (
	triangle   = "{ i, j | 0 <= i < n, 0 <= j <= i, n >= 1 }"
	dependence = "{ t, i, j, u, k, l | 0 < t < s, 0 < i < n, 0 < j < m, 0 <= u < s, 0 <= k < n, 0 <= l < m, " +
		"u = t, k = i - 1, l = j, k + l >= i + j }"
)

func BenchmarkIsEmpty(b *testing.B) {
	for _, row := range [][2]string{
		{"triangle", triangle},
		{"dependence", dependence},
		{"cube", "{ i, j, k | 0 < i < n, 0 < j < m, j <= k < i + j, k < n, n >= 1, m >= 1 }"},
		{"strided", "{ i, j | 0 <= i < n, i % 2 = 0, j = i / 2, j % 3 = 1, j < n / 4 }"},
	} {
		set := parse(b, row[1])
		b.Run(row[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				set.IsEmpty()
			}
		})
	}
}

func BenchmarkOperations(b *testing.B) {
	set, inner := parse(b, triangle), parse(b, "{ i, j | 0 < j < i < n - 1 }")
	border := set.Subtract(inner)
	for _, row := range []struct {
		name      string
		operation func()
	}{
		{"Intersect", func() { set.Intersect(inner) }},
		{"Subtract", func() { set.Subtract(inner) }},
		{"Simplify", func() { border.Union(inner).Simplify() }},
		{"Gist", func() { inner.Gist(set) }},
		{"Project", func() { set.Project(1) }},
		{"Box", func() { set.Box() }},
		{"Sample", func() { inner.Sample() }},
		{"LexMax", func() { set.LexMax(1) }},
	} {
		b.Run(row.name, func(b *testing.B) {
			for b.Loop() {
				row.operation()
			}
		})
	}
}
