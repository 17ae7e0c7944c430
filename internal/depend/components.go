package depend

import "slices"

// Components returns the strongly connected components of a graph on the vertices 0 to n-1. Each comes after those of
// its successors, and is sorted. This is Tarjan's algorithm with its own stack, so long chains are safe, and the result
// depends only on the order of the vertices and their successors.
func Components(n int, successors func(int) []int) [][]int {
	type visit struct {
		vertex  int
		pending []int
	}
	var (
		components [][]int
		open       []int
		path       []visit
		count      int
	)
	number, low, closed := make([]int, n), make([]int, n), make([]bool, n)
	enter := func(v int) {
		count++
		number[v], low[v] = count, count
		open = append(open, v)
		path = append(path, visit{v, successors(v)})
	}
	for root := range n {
		if number[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			v := top.vertex
			if len(top.pending) > 0 {
				w := top.pending[0]
				if number[w] == 0 {
					enter(w)
					continue
				}
				if !closed[w] {
					low[v] = min(low[v], low[w])
				}
				top.pending = top.pending[1:]
				continue
			}
			path = path[:len(path)-1]
			if low[v] == number[v] {
				first := len(open) - 1
				for open[first] != v {
					first--
				}
				component := slices.Sorted(slices.Values(open[first:]))
				for _, w := range component {
					closed[w] = true
				}
				components, open = append(components, component), open[:first]
			}
		}
	}
	return components
}
