package probe

import (
	"encoding/gob"
	"os"
)

// Target is a function that can be called on request, and pointers to the variables of its package that it uses.
type Target struct {
	Function any
	Globals  []any
}

// Request asks for one call.
type Request struct {
	Target    int
	Arguments []Argument
}

// Argument is the value of a place, as it lies in memory.
type Argument struct {
	Place
	Shape []int
	Data  []byte
}

// Reply holds the memory of each argument after a call, and of each result.
type Reply struct {
	Arguments, Results [][]byte
	Failure            string // a panic, or a result that is an error
}

// Serve answers the requests in one file, into another. Files leave the standard streams to the code that is called.
func Serve(targets []Target, requests, replies string) error {
	in, err := os.Open(requests)
	if err != nil {
		return err
	}
	defer in.Close()
	var asked []Request
	if err := gob.NewDecoder(in).Decode(&asked); err != nil {
		return err
	}
	answers := make([]Reply, len(asked))
	for k, request := range asked {
		answers[k] = targets[request.Target].answer(request)
	}
	out, err := os.Create(replies)
	if err != nil {
		return err
	}
	defer out.Close()
	return gob.NewEncoder(out).Encode(answers)
}

func (t Target) answer(request Request) (reply Reply) {
	f := newFrame(t.Function, t.Globals)
	for _, argument := range request.Arguments {
		allocate(f.locate(argument.Place), argument.Shape)
		store(f.locate(argument.Place), argument.Data)
	}
	results, panicked := f.call()
	reply.Failure = panicked
	for _, argument := range request.Arguments {
		reply.Arguments = append(reply.Arguments, load(f.locate(argument.Place)))
	}
	for _, result := range results {
		if err, failed := result.Interface().(error); failed {
			reply.Failure = "error: " + err.Error()
		}
		reply.Results = append(reply.Results, load(result))
	}
	return reply
}
