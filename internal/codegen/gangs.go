package codegen

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
)

// gangs writes the method that runs one stage of several rows: the start of each row, then the columns that they share
// in one gang, and then the end of each row.
type gangs struct {
	site   // within the loop over the rows
	choice *plan.Gangs
	driver *driver

	name, table, lanes string
}

// gangsOf returns the writer of some gangs, or nil if there are none. The first call has them written.
func (s site) gangsOf(choice *plan.Gangs) *gangs {
	if choice == nil || s.gangs[choice] != nil {
		return s.gangs[choice]
	}
	d := s.driverOf(choice.Loop)
	g := &gangs{
		site: s.siteIn(choice.Loop.Counters[:choice.Rows.Depth+1]...), choice: choice, driver: d,
		name: d.member("Rows"), table: s.global("Gangs"), lanes: d.member("Lanes"),
	}
	g.inTile, s.gangs[choice] = choice.Rows.Tiling != nil && choice.Copies == 1, g
	s.afterwards(g.write)
	return g
}

func (g *gangs) line() *schedule.Line { return g.choice.Loop.Body.Line }

// stage returns the one of the loop over the rows that they run.
func (g *gangs) stage() schedule.Stage {
	stages := g.choice.Rows.Stages()
	return stages[slices.IndexFunc(stages, func(s schedule.Stage) bool { return s.Inner == g.line() })]
}

// grain returns the Go for a number of rows that is a whole number of each gang.
func (g *gangs) grain(rows span) string {
	return gotext.Call("scan.Grain", g.table+"[scan.Active]", rows.length())
}

// tileArguments returns the declarations and the names of what the method needs to know of a tile.
func (g *gangs) tileArguments() (declared, names []string) {
	if g.inTile {
		declared, names = []string{"tile *scan.Tile"}, []string{"&tile"}
		if carries := g.carriesOf(g.choice.Rows); carries != "" {
			declared, names = append(declared, "carries []"+carries), append(names, "carries")
		}
	}
	return declared, names
}

// attempt returns a call of the method, given how many rows are behind since the first of a gang and how many are left.
func (g *gangs) attempt(counters []string, behind, left string) string {
	_, names := g.tileArguments()
	return gotext.Call("f."+g.name, slices.Concat(counters, []string{behind, left}, names)...)
}

// carriesType returns that of what the rows pass to a kernel and take back, if they do.
func (g *gangs) carriesType() string {
	if g.choice.Of().Along || g.choice.Kernels[0].Whole {
		return ""
	}
	most := 0
	for _, k := range g.choice.Kernels {
		most = max(most, k.Rows*g.choice.Copies)
	}
	return fmt.Sprintf("[%d]%s", most, g.driver.carry.name)
}

func (g *gangs) write() {
	declared, _ := g.tileArguments()
	scope := g.detached(nil).scope
	behind, left := scope.Name("behind"), scope.Name("spare")
	doc := fmt.Sprintf("%s computes %s in a gang of rows from %s on, if one suits, and returns how many it took. "+
		"A gang starts only where a whole number of them are behind, so that threads form the same ones.",
		g.name, plan.Subject(g.choice.Of().Segment.Body), g.choice.Rows.Name)
	signature := gotext.Call("", append([]string{ints(append(slices.Clip(g.counters), behind, left)...)}, declared...)...)
	g.method(doc, g.name, signature+" int", func(s site) {
		s.scope.Name(behind)
		s.scope.Name(left)
		s.w.Block("for _, gang := range "+g.table+"[scan.Active]", func() {
			s.w.If(fmt.Sprintf("gang.Rows > %[2]s || %[1]s < 0 || %[1]s%%gang.Rows != 0", behind, left), func() {
				s.w.Line("continue")
			})
			g.writeAttempt(s)
		})
		s.w.Line("return 0")
	})
	g.writeTable()
	g.writeKernels()
}

func (g *gangs) writeTable() {
	w := g.w
	w.Line()
	w.Comment(fmt.Sprintf("%s lists the gangs that each back end tries in %s.", g.table, g.name))
	w.Block("var "+g.table+" = [...][]scan.Gang", func() {
		for backEnd, chosen := range g.choice.Chosen {
			w.Line("scan.", plan.BackEnds[backEnd].Name, ": {")
			for _, gang := range chosen {
				w.Line(fmt.Sprintf("{Kernel: %d, Rows: %d, Pace: %d, Least: %d, Most: %d},",
					slices.Index(g.choice.Kernels, gang.Kernel), gang.Kernel.Rows, gang.Kernel.Pace, gang.Least, gang.Most))
			}
			w.Line("},")
		}
	})
}

// writeKernels writes each gang's loop, and the method that picks among them.
func (g *gangs) writeKernels() {
	d, kernels := g.driver, g.choice.Kernels
	var carries, declared string
	if held := g.carriesType(); held != "" {
		carries, declared = "carries", "carries *"+held
	}
	signature := func(name string, more ...string) string {
		return gotext.Call(name, ints(slices.Concat(d.outer(), []string{"lo", "hi"}, more)...), declared)
	}
	var names []string
	var targets []lir.Target
	for _, kernel := range kernels {
		targets = append(targets, kernel.Plan.Target)
		names = append(names, d.member(fmt.Sprint("Lanes", kernel.Rows, kernel.Plan.Target.Name)))
	}
	g.inEachBuild(g.lanes+" runs one of the gangs of "+g.table+".", signature(g.lanes, "gang"), targets, func(e *edition) {
		e.Block("switch gang", func() {
			for k, target := range targets {
				if e.reaches(target) {
					e.Line("case ", gotext.Int(k), ":")
					e.Line(d.callOwn(names[k], "lo", "hi", carries))
				}
			}
		})
	})
	port := func(port lir.Port, _ bool) string {
		return fmt.Sprintf("carries[%d].%s", port.Line, d.carry.field(port.Variable, port.Part))
	}
	for k, kernel := range kernels {
		doc := fmt.Sprintf("%s is %s in %d rows from %s on. The range is the first row's.",
			names[k], d.methods.entry, kernel.Rows, g.choice.Rows.Name)
		method := kernelMethod{how: kernel.Name(), doc: doc, signature: signature(names[k]), port: port}
		d.printKernel(kernel.Code, method, func(_ *gotext.Writer, print func() []string) { print() })
	}
	g.g.writeConstants()
}
