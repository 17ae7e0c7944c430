package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/scandetect/scandetect/internal/driver/serve"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Process is a running driver. It serves one call at a time.
type Process struct {
	BackEnd string
	Threads int // the most that it can use

	command *exec.Cmd
	stdin   io.Closer
	to      *bufio.Writer
	from    io.Reader
	stderr  bytes.Buffer
	holds   *Arguments               // those whose inputs the driver has
	regions map[string]region.Region // of the inputs and outputs that are used in their files
	shared  int64                    // as in serve.Place
	err     error                    // why it stopped
}

// Arguments are a system's parameters and inputs. A process keeps the last ones that it was sent, so they must not
// change between calls.
type Arguments struct {
	System *ir.System
	Params map[string]int64
	Inputs map[string]eval.Array
}

// Call says how to call a function. Apart from Function, each field's zero value is the usual one.
type Call struct {
	Function Function
	Threads  int
	Fill     byte     // what each byte of the outputs holds before the call
	InPlace  *InPlace // an output that takes the place of an input
	Repeats  int      // if not 0, the call is only timed, over this many runs
}

// InPlace names an input and an output of one type and size, each by its position among those of its role.
type InPlace struct{ Input, Output int }

// Result is what a call gave.
type Result struct {
	Outputs  map[string]eval.Array
	Fault    error // the error that the function returned
	Elapsed  time.Duration
	Replayed int64
}

// Start runs a driver, with some settings added to this process's environment.
func Start(binary string, settings ...string) (*Process, error) {
	return start(binary, nil, settings)
}

// SharesFiles reports whether a driver can inherit files, and so be given regions.
const SharesFiles = runtime.GOOS != "windows"

// CallOnce runs a driver for one call of its first function, and kills it if the context ends. The inputs and outputs
// that have a region are read and written there, and are not among the arguments or the result.
func CallOnce(ctx context.Context, binary string, args *Arguments, regions map[string]region.Region) (Result, error) {
	p, err := start(binary, regions, nil)
	if err != nil {
		return Result{}, err
	}
	defer context.AfterFunc(ctx, func() { p.command.Process.Kill() })()
	result, err := p.Call(args, Call{})
	if err != nil {
		return Result{}, err
	}
	// Only a clean exit shows that the regions have been written.
	if p.Close(); !p.command.ProcessState.Success() {
		return Result{}, p.err
	}
	return result, nil
}

func start(binary string, regions map[string]region.Region, settings []string) (*Process, error) {
	p := &Process{command: commandFor(binary), regions: regions}
	for _, r := range regions {
		if !slices.Contains(p.command.ExtraFiles, r.File) {
			p.command.ExtraFiles = append(p.command.ExtraFiles, r.File)
		}
	}
	p.command.Env, p.command.Stderr = append(os.Environ(), settings...), &p.stderr
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if p.from, err = p.command.StdoutPipe(); err != nil {
		return nil, err
	}
	p.stdin, p.to = stdin, bufio.NewWriter(stdin)
	if err := p.command.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the generated code: %w", err)
	}
	var length, threads int64
	p.read(serve.Bytes(&length))
	p.BackEnd = p.readText(length)
	p.read(serve.Bytes(&threads))
	p.Threads = int(threads)
	return p, p.err
}

// Close ends the process.
func (p *Process) Close() { p.stop(os.ErrClosed) }

func (p *Process) stop(cause error) {
	if p.err != nil {
		return
	}
	p.stdin.Close()
	cause = cmp.Or(p.command.Wait(), cause)
	p.err = fmt.Errorf("the generated code stopped (%w), for lack of memory or disk, or through a fault in scandetect"+
		"\n%.2000s", cause, p.stderr.Bytes())
}

// Call calls a function. An error means that the process has failed; one from the function is the result's Fault.
func (p *Process) Call(args *Arguments, call Call) (Result, error) {
	outputs := args.System.WithRole(ir.Output)
	shapes := make([][]int, len(outputs))
	places := make([]serve.Place, len(outputs))
	for k, v := range outputs {
		var err error
		if shapes[k], err = eval.Shape(v, args.Params); err != nil {
			return Result{}, err
		}
		places[k] = p.place(v.Name, byteSize(v.Type, shapes[k]))
	}
	p.send(args, call, places)

	var reply serve.Reply
	p.read(serve.Bytes(&reply))
	result := Result{Elapsed: time.Duration(reply.Nanoseconds), Replayed: reply.Replayed}
	if reply.Error > 0 {
		result.Fault = errors.New(p.readText(reply.Error))
	} else if call.Repeats == 0 {
		result.Outputs = map[string]eval.Array{}
		for k, v := range outputs {
			if places[k].Descriptor == 0 {
				result.Outputs[v.Name] = eval.NewArray(v.Type, shapes[k])
				p.read(result.Outputs[v.Name].Data)
			}
		}
	}
	return result, p.err
}

// place returns where the driver finds a variable: in its region, or else as some bytes in the pipe.
func (p *Process) place(name string, size int64) serve.Place {
	const firstExtraFile = 3
	r, ok := p.regions[name]
	if !ok {
		return serve.Place{Size: size}
	}
	descriptor := firstExtraFile + slices.Index(p.command.ExtraFiles, r.File)
	return serve.Place{Size: r.Size, Descriptor: int64(descriptor), Offset: r.Offset, Shared: p.shared}
}

func (p *Process) send(args *Arguments, call Call, outputs []serve.Place) {
	request := serve.Request{
		Function: int64(call.Function), Threads: int64(cmp.Or(call.Threads, p.Threads)), Repeats: 1, Fetch: 1,
		Params: int64(len(args.System.Params)), Outputs: int64(len(outputs)),
		Inputs: -1, Fill: int64(call.Fill), Shared: -1,
	}
	if call.Repeats > 0 {
		request.Repeats, request.Fetch, request.Fill = int64(call.Repeats), 0, -1
	}
	if call.InPlace != nil {
		request.Shared, request.Over = int64(call.InPlace.Output), int64(call.InPlace.Input)
	}
	var inputs []*ir.Variable
	if p.holds != args {
		p.holds, inputs = args, args.System.WithRole(ir.Input)
		request.Inputs = int64(len(inputs))
	}

	p.to.Write(serve.Bytes(&request)) // the buffer keeps the first error for Flush
	for _, name := range args.System.Params {
		p.to.Write(serve.Bytes(new(args.Params[name])))
	}
	for _, place := range outputs {
		p.to.Write(serve.Bytes(&place))
	}
	for _, v := range inputs {
		raw := args.Inputs[v.Name].Data
		p.to.Write(serve.Bytes(new(p.place(v.Name, int64(len(raw))))))
		p.to.Write(raw)
	}
	if err := p.to.Flush(); err != nil {
		p.stop(err)
	}
}

func (p *Process) read(into []byte) {
	if _, err := io.ReadFull(p.from, into); err != nil {
		p.stop(err)
	}
}

func (p *Process) readText(length int64) string {
	text := make([]byte, length)
	p.read(text)
	return string(text)
}
