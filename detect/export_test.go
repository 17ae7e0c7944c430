package detect

import (
	"maps"
	"slices"
)

// Codes returns every reason for staying sequential.
func Codes() []Code { return slices.Sorted(maps.Keys(explanations)) }
