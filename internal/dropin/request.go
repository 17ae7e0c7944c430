package dropin

// How a drop-in is asked for, and what is remembered of that.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/load"
)

// Request asks for a drop-in. What it leaves out is as that function was last asked for.
type Request struct {
	Func    string   `json:"func"`              // Ema or Filter.Run; may be empty if only one function holds loops
	Replace bool     `json:"replace,omitempty"` // the drop-in takes the function's name
	Regroup bool     `json:"regroup,omitempty"` // reals may differ from the original's by rounding
	Disable []string `json:"disable,omitempty"`
	Untuned bool     `json:"untuned,omitempty"`

	BackEnds []string `json:"backEnds,omitempty"` // as in codegen.Options

	Strict bool `json:"-"` // takes Regroup back
	Reset  bool `json:"-"` // takes Regroup, Disable, Untuned and BackEnds back

	withdrawn bool // the user has deleted its line, so the loop gets its name back
}

// fastName returns the name of the drop-in, after the type of any receiver.
func (r Request) fastName() string {
	if r.Replace {
		return r.Func
	}
	return r.Func + "Scan"
}

// recall adds to a request the flags that its function was given before, and tells the user of them.
func (p *project) recall(request Request, earlier []Request) Request {
	k := slices.IndexFunc(earlier, func(r Request) bool { return r.Func == request.Func })
	if k < 0 || request.Reset {
		return request
	}
	var kept []string
	if earlier[k].Regroup && !request.Regroup && !request.Strict {
		request.Regroup, kept = true, append(kept, "--regroup")
	}
	if earlier[k].Disable != nil && request.Disable == nil {
		request.Disable, kept = earlier[k].Disable, append(kept, "--disable "+strings.Join(earlier[k].Disable, ","))
	}
	if earlier[k].Untuned && !request.Untuned {
		request.Untuned, kept = true, append(kept, "--untuned")
	}
	if earlier[k].BackEnds != nil && request.BackEnds == nil {
		request.BackEnds, kept = earlier[k].BackEnds, append(kept, "--back-ends "+strings.Join(earlier[k].BackEnds, ","))
	}
	if kept != nil {
		p.notes = append(p.notes, fmt.Sprintf("%s keeps %s from before; --reset takes that back",
			request.Func, strings.Join(kept, " ")))
	}
	return request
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
		if r.Replace && load.PlainName(r.Func) == request.Func {
			request.Func, request.Replace = r.Func, true
			return request, nil
		}
	}
	// What was generated for a replaced function may have been deleted.
	receiver, _ := splitName(request.Func)
	if _, name := splitName(asked); asked != "" && load.PlainName(receiver+name) == request.Func {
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
