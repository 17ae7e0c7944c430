package survey

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/lang/loops/golang"
)

// Load type-checks the packages that some patterns match. One with errors is left out, and the error names it.
func Load(patterns []string) ([]*golang.Package, error) {
	// Checking the dependencies from source is quicker than having Go compile them.
	config := &packages.Config{
		Mode: packages.LoadAllSyntax,
		ParseFile: func(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
			return parser.ParseFile(fset, nearby(path), text, parser.ParseComments|parser.SkipObjectResolution)
		},
	}
	matched, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	} else if len(matched) == 0 {
		return nil, fmt.Errorf("no Go package matches %s", strings.Join(patterns, " "))
	}
	var loaded []*golang.Package
	var faults []error
	for _, p := range matched {
		if len(p.Errors) > 0 {
			faults = append(faults, firstFault(p))
		} else if len(p.Syntax) > 0 {
			loaded = append(loaded, &golang.Package{Fset: p.Fset, Files: p.Syntax, Types: p.Types, Info: p.TypesInfo})
		}
	}
	return loaded, errors.Join(faults...)
}

func firstFault(p *packages.Package) error {
	if fault := p.Errors[0]; fault.Pos != "" {
		return fault
	}
	return fmt.Errorf("%s: %s", p.ID, p.Errors[0].Msg)
}

// nearby returns a path from the working folder, if it lies below that.
func nearby(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Packages surveys several packages at a time.
func Packages(loaded []*golang.Package, options scandetect.Options) *Survey {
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
