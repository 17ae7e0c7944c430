package dropin

// How a drop-in is asked for, and what is remembered of that.

import (
	"fmt"
	"slices"
	"strings"
)

// Request asks for a drop-in. What it leaves out is as that function was last asked for.
type Request struct {
	Func    string   `json:"func"`              // Ema or Filter.Run; may be empty if only one function holds loops
	Replace bool     `json:"replace,omitempty"` // the drop-in takes the function's name
	Regroup bool     `json:"regroup,omitempty"` // reals may differ from the original's by rounding
	Disable []string `json:"disable,omitempty"`
	Untuned bool     `json:"untuned,omitempty"`

	Strict bool `json:"-"` // takes Regroup back
	Reset  bool `json:"-"` // takes Regroup, Disable and Untuned back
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
	if kept != nil {
		p.notes = append(p.notes, fmt.Sprintf("%s keeps %s from before; --reset takes that back",
			request.Func, strings.Join(kept, " ")))
	}
	return request
}
