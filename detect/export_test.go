package detect

import (
	"maps"
	"slices"
)

// Codes returns every reason for staying sequential.
func Codes() []Code { return slices.Sorted(maps.Keys(explanations)) }

// ForgetScanForms makes the scans print as those of an algebra that gives no ScanForm.
func (r *Result) ForgetScanForms() {
	for _, s := range r.scans {
		s.fit.Scan = nil
	}
}
