// Package dropin writes, beside a Go file, functions with the signatures of its own that run generated code.
//
// For F.go, F_scan.go holds the drop-ins and lists how each was asked for, so that asking for one more keeps the rest.
// F_scan_test.go compares them with the originals. All else goes in the package internal/scandetect below.
package dropin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/lang/loops/golang"
)

const (
	requestMark  = "//scandetect:dropin "
	kernelFolder = "internal/scandetect"
)

// project is the drop-ins of one file, while they are being written.
type project struct {
	file    *scandetect.File
	target  gen.Target
	taken   map[string]bool // the names that the user's files declare, and those handed out since
	kernels map[string]bool // in lower case, as they name files
	output  gen.Loops
	notes   []string
}

// dropIn is one function and what is generated for it.
type dropIn struct {
	Request
	decl           *ast.FuncDecl
	signature      *golang.Function // any instance
	fast, original string           // the names, without any receiver
	instances      []instance       // those that can be modelled
}

// Plan returns the changes that give a file a drop-in and bring its others up to date, and notes for the user.
func Plan(file *scandetect.File, request Request) (*gen.Plan, []string, error) {
	p, err := newProject(file)
	if err != nil {
		return nil, nil, err
	}
	requests, err := p.earlierRequests()
	if err != nil {
		return nil, nil, err
	}
	if request, err = p.complete(request, requests); err != nil {
		return nil, nil, err
	}
	request = p.recall(request, requests)
	requests = append(slices.DeleteFunc(requests, func(r Request) bool { return r.Func == request.Func }), request)
	slices.SortFunc(requests, func(a, b Request) int { return strings.Compare(a.Func, b.Func) })
	var dropIns []*dropIn
	for _, r := range requests {
		asked := r.Func == request.Func
		d, err := p.find(r, asked)
		if err != nil {
			return nil, nil, err
		} else if d == nil {
			continue
		}
		err = p.generate(d, asked)
		_, mendable := errors.AsType[tuningError](err)
		if mendable || err != nil && asked && !errors.Is(err, errTooShort) {
			return nil, nil, err
		} else if err != nil {
			p.notes = append(p.notes, fmt.Sprintf("%s only calls %s: %v", d.fast, d.original, err))
		}
		dropIns = append(dropIns, d)
	}
	if err := p.write(dropIns); err != nil {
		return nil, nil, err
	}
	plan, err := gen.NewLoopsPlan(p.output)
	return plan, p.notes, err
}

func newProject(file *scandetect.File) (p *project, err error) {
	dir, base := filepath.Dir(file.Path), filepath.Base(file.Path)
	if strings.HasSuffix(base, "_test.go") {
		return nil, fmt.Errorf("%s is a test, and its functions cannot have drop-ins", file.Path)
	}
	p = &project{file: file, kernels: map[string]bool{}}
	p.output = gen.Loops{Source: file.Path, Package: file.Go.Types.Name()}
	if p.target, err = gen.Locate(dir); err != nil {
		return nil, err
	}
	p.taken, err = gen.DeclaredIn(dir, base)
	return p, err
}

// stem returns the start of the names of the files beside the source.
func (p *project) stem() string {
	return strings.TrimSuffix(filepath.Base(p.file.Path), ".go") + "_scan"
}

func (p *project) earlierRequests() (requests []Request, _ error) {
	path := filepath.Join(filepath.Dir(p.file.Path), p.stem()+".go")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.HasPrefix(text, []byte(codegen.Header)) {
		return nil, nil
	}
	for line := range bytes.Lines(text) {
		if encoded, ok := bytes.CutPrefix(line, []byte(requestMark)); ok {
			var r Request
			if err := json.Unmarshal(encoded, &r); err != nil {
				return nil, fmt.Errorf("%s has been edited (%w): remove it, and generate its functions again", path, err)
			}
			requests = append(requests, r)
		}
	}
	return requests, err
}

// complete gives a request the full name of its function. One that has been replaced stays so.
func (p *project) complete(request Request, earlier []Request) (Request, error) {
	function, err := p.file.One(request.Func)
	if err != nil {
		return request, err
	}
	asked := request.Func
	request.Func, _, _ = strings.Cut(function.Name, "[")
	for _, r := range earlier {
		if r.Replace && scandetect.PlainName(r.Func) == request.Func {
			request.Func, request.Replace = r.Func, true
			return request, nil
		}
	}
	// What was generated for a replaced function may have been deleted.
	receiver, _ := splitName(request.Func)
	if _, name := splitName(asked); asked != "" && scandetect.PlainName(receiver+name) == request.Func {
		request.Func, request.Replace = receiver+name, true
	} else if request.Replace && strings.HasSuffix(request.Func, "Plain") && asked == "" {
		return request, fmt.Errorf("%s: give --func and the name that should stand for %s", p.file.Path, request.Func)
	}
	return request, nil
}

// splitName cuts Filter.Run after its dot.
func splitName(full string) (receiver, name string) {
	k := strings.LastIndexByte(full, '.') + 1
	return full[:k], full[k:]
}

func (p *project) write(dropIns []*dropIn) error {
	wrappers, err := p.wrapperFile(dropIns)
	if err != nil {
		return err
	}
	p.output.Own = append(p.output.Own, codegen.File{Path: p.stem() + ".go", Text: wrappers})
	tests, err := p.testFile(dropIns)
	if err != nil {
		return err
	}
	p.output.Own = append(p.output.Own, codegen.File{Path: p.stem() + "_test.go", Text: tests})
	if err := p.addSupport(); err != nil {
		return err
	}
	return p.constrain()
}
