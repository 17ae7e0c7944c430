package survey

import (
	"runtime"
	"sync"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops/golang"
)

// Packages surveys several packages at a time.
func Packages(loaded []*golang.Package, options compiler.Options) *Survey {
	each := make([]*Survey, len(loaded))
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	var surveying sync.WaitGroup
	for k, pkg := range loaded {
		turns <- struct{}{}
		surveying.Go(func() {
			each[k] = Package(pkg, options)
			<-turns
		})
	}
	surveying.Wait()
	all := &Survey{}
	for _, s := range each {
		all.Entries, all.Refused = append(all.Entries, s.Entries...), append(all.Refused, s.Refused...)
		all.Functions += s.Functions
	}
	all.sort()
	return all
}
