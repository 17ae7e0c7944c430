package dropin

// Naming a drop-in, and renaming the function that it replaces.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/load"
)

// find returns the drop-in for a request, or nil if it is an earlier one whose function has gone.
func (p *project) find(r Request, asked bool) (*dropIn, error) {
	receiver, name := splitName(r.Func)
	_, plain := splitName(load.PlainName(r.Func))
	d := &dropIn{Request: r, fast: name + "Scan", original: name}
	functions := p.file.Go.Named(p.file.GoSyntax, r.Func)
	renamed := p.file.Go.Named(p.file.GoSyntax, load.PlainName(r.Func))
	switch {
	case r.withdrawn:
		if functions == nil && renamed != nil {
			p.rename(renamed[0].Decl, name)
			p.notes = append(p.notes, fmt.Sprintf("%s has no drop-in any more, so %s gets that name back", r.Func, plain))
		}
		return nil, nil
	case r.Replace && functions == nil:
		d.fast, d.original, functions = name, plain, renamed
	case r.Replace && asked:
		d.fast, d.original = name, plain
	default: // an earlier replacement has been undone by giving the loop its name back
		d.Replace = false
	}
	if functions == nil {
		p.notes = append(p.notes, r.goneNote())
		return nil, nil
	}
	d.signature, d.decl = functions[0], functions[0].Decl
	if slices.Contains([]string{"init", "main", "_"}, name) && d.decl.Recv == nil {
		return nil, fmt.Errorf("%s: %s cannot be called, so it cannot have a drop-in", p.file.Path, name)
	}
	if err := p.checkCgo(d); err != nil {
		return nil, err
	}
	added := d.fast
	if d.decl.Name.Name == d.fast {
		added = d.original
		p.rename(d.decl, d.original)
	}
	if p.taken[receiver+added] {
		return nil, fmt.Errorf("%s: the drop-in for %s needs the name %s, which is taken", p.file.Path, r.Func, added)
	}
	if err := p.checkPromotion(d, added); err != nil {
		return nil, err
	}
	p.taken[receiver+added] = true
	return d, nil
}

// checkCgo refuses what only the function's own file can declare.
func (p *project) checkCgo(d *dropIn) error {
	at := p.file.Go.Fset.PositionFor(d.decl.Pos(), false)
	for node := range ast.Preorder(d.decl.Type) {
		if name, ok := node.(*ast.Ident); ok {
			if imported, ok := p.file.Go.Info.Uses[name].(*types.PkgName); ok && imported.Imported().Path() == "C" {
				return fmt.Errorf("%v: %s has a type of C in its signature, so it cannot have a drop-in", at, d.Func)
			}
		}
	}
	isExport := func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//export ") }
	if d.Replace && d.decl.Doc != nil && slices.ContainsFunc(d.decl.Doc.List, isExport) {
		return fmt.Errorf("%v: %s is exported to C under its name, so it cannot be replaced", at, d.Func)
	}
	return nil
}

// edit puts a new name in the place of an old one in the source.
type edit struct {
	pos      token.Pos
	old, new string
}

// rename changes a function's name where it is declared and at the start of its comment, and no other byte. Its callers
// then reach the drop-in.
func (p *project) rename(decl *ast.FuncDecl, name string) {
	old := decl.Name.Name
	places := []token.Pos{decl.Name.Pos()}
	if decl.Doc != nil {
		for _, comment := range decl.Doc.List {
			if strings.HasPrefix(comment.Text, "// "+old+" ") {
				places = append(places, comment.Pos()+token.Pos(len("// ")))
				break
			}
		}
	}
	for _, pos := range places {
		p.edits = append(p.edits, edit{pos, old, name})
	}
}

// edited returns the new text of the source, or nil if it stays as it is.
func (p *project) edited() []byte {
	if p.edits == nil {
		return nil
	}
	slices.SortFunc(p.edits, func(a, b edit) int { return int(b.pos - a.pos) })
	text := p.file.Text
	for _, e := range p.edits {
		at := p.offset(e.pos)
		text = slices.Concat(text[:at], []byte(e.new), text[at+len(e.old):])
	}
	return text
}

func (p *project) offset(pos token.Pos) int { return p.file.Go.Fset.PositionFor(pos, false).Offset }

// doc returns the comment of a drop-in. One that has taken a function's name also takes its comment.
func (d *dropIn) doc() string {
	if !d.Replace || d.decl.Doc.Text() == "" {
		return fmt.Sprintf("%s does what %s does.\n%s", d.fast, d.original, d.promise())
	}
	own := d.decl.Doc.Text()
	if before, after, found := strings.Cut("\n"+own, "\n"+d.original+" "); found {
		own = (before + "\n" + d.fast + " " + after)[1:]
	}
	return own + "\n" + d.promise()
}

func (d *dropIn) promise() string {
	if len(d.instances) == 0 {
		return fmt.Sprintf("It only calls %s.\n", d.original)
	}
	results := "whose results have the same bits"
	if slices.ContainsFunc(d.instances, func(in instance) bool { return in.regrouped != nil }) {
		results = "whose reals may differ by rounding"
	}
	code := "vector, threaded"
	if slices.Equal(d.BackEnds, []string{"portable"}) {
		code = "portable, threaded"
	}
	return fmt.Sprintf("It runs %s code, %s, and\n"+
		"calls %s for short inputs and whatever else that code does not cover.\n", code, results, d.original)
}

// fresh returns a name like the hint that none of some sets holds, and adds it to the first.
func fresh(hint string, sets ...map[string]bool) string {
	name := hint
	for k := 2; slices.ContainsFunc(sets, func(set map[string]bool) bool { return set[name] }); k++ {
		name = hint + strconv.Itoa(k)
	}
	sets[0][name] = true
	return name
}
