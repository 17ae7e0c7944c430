package main

import (
	"os"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completionCommand struct{}

func (completionCommand) Help() string {
	return "It is for your login shell: bash, zsh or fish. For example: scandetect completion >> ~/.bashrc"
}

func (completionCommand) Run(ctx *kong.Context) error {
	return new(kongplete.InstallCompletions).BeforeApply(ctx)
}

// isCompleting reports whether a shell is running this program for the words that may come next.
func isCompleting() bool { return os.Getenv("COMP_LINE") != "" }

func printCompletions(parser *kong.Kong) error {
	top, err := kongplete.Command(parser)
	if err != nil {
		return err
	}
	// An argument's name, or a flag's placeholder, already says what kind of word it takes.
	files := complete.PredictFiles("*")
	predictors := map[string]complete.Predictor{
		"file": files, "FILE": files, "DIR": complete.PredictDirs("*"),
		"PASS": complete.PredictSet(knownPasses()...), "example": complete.PredictSet(exampleNames()...),
	}
	for _, node := range parser.Model.Children {
		command := top.Sub[node.Name]
		if len(node.Positional) > 0 {
			command.Args = predictors[node.Positional[0].Name]
		}
		for _, flag := range node.Flags {
			if predictor := predictors[flag.PlaceHolder]; predictor != nil {
				command.GlobalFlags["--"+flag.Name] = predictor
				if flag.Short != 0 {
					command.GlobalFlags["-"+string(flag.Short)] = predictor
				}
			}
		}
		top.Sub[node.Name] = command
	}
	top.Args = files
	complete.New(parser.Model.Name, top).Complete()
	return nil
}
