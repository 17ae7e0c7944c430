package golang

// Count counts the times that each word occurs.
func Count(words []string, counts map[string]int) {
	for _, word := range words { // #: refused string
		counts[word]++
	}
}
