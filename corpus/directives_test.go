package corpus_test

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/compiler"
)

// expectations are what a file's directives state. README.md describes them.
type expectations struct {
	function  string
	findings  []finding
	acyclic   bool
	data      map[string]string // the equation for each input
	sizes     []map[string]int64
	exact     bool
	pointwise bool
	trusted   bool
	tolerance float64
	ways      []string
	texts     []text
	refusals  []refusal
}

type finding struct {
	variable string
	kinds    []string
	fields   map[string]string
}

type text struct {
	stage   string // code, schedule or rewritten
	options compiler.Options
	holds   bool
	text    string
}

type refusal struct {
	line     int
	patterns []*regexp.Regexp
}

var (
	dataDirective = regexp.MustCompile(`^([^\s\[=]+).*=`)
	textDirective = regexp.MustCompile(`^(.*?)\b(holds|lacks) (.+)$`)
)

func parseDirectives(source string) (*expectations, error) {
	e := &expectations{data: map[string]string{}}
	for k, line := range strings.Split(source, "\n") {
		if _, directive, ok := strings.Cut(line, "#:"); ok {
			word, rest, _ := strings.Cut(strings.TrimSpace(directive), " ")
			if err := e.add(k+1, word, rest); err != nil {
				return nil, fmt.Errorf("line %d: %s: %w", k+1, word, err)
			}
		}
	}
	if len(e.findings)+len(e.refusals) == 0 && !e.acyclic {
		return nil, fmt.Errorf("there is no finds, acyclic or refused directive")
	}
	return e, nil
}

func (e *expectations) add(line int, word, rest string) (err error) {
	words := strings.Fields(rest)
	switch {
	case word == "finds" && len(words) >= 2:
		e.findings = append(e.findings, finding{words[0], strings.Split(words[1], "|"), pairs(words[2:])})
	case word == "runs" && len(words) == 5:
		e.ways = append(e.ways, strings.Join(words, " "))
	case word == "func" && len(words) == 1:
		e.function = rest
	case word == "acyclic":
		e.acyclic = true
	case word == "data" && dataDirective.MatchString(rest):
		e.data[dataDirective.FindStringSubmatch(rest)[1]] = rest
	case word == "sizes":
		return e.addSizes(words)
	case word == "exact":
		e.exact = true
	case word == "pointwise":
		e.pointwise = true
	case word == "trusted":
		e.trusted = true
	case word == "tolerance":
		e.tolerance, err = strconv.ParseFloat(rest, 64)
	case (word == "code" || word == "schedule" || word == "rewritten") && textDirective.MatchString(rest):
		parts := textDirective.FindStringSubmatch(rest)
		options, err := parseOptions(strings.Fields(parts[1]))
		e.texts = append(e.texts, text{word, options, parts[2] == "holds", parts[3]})
		return err
	case word == "refused":
		r := refusal{line: line}
		for _, word := range words {
			pattern, err := regexp.Compile(word)
			if err != nil {
				return err
			}
			r.patterns = append(r.patterns, pattern)
		}
		e.refusals = append(e.refusals, r)
	default:
		return fmt.Errorf("the directive is unknown or incomplete")
	}
	return err
}

func (e *expectations) addSizes(words []string) (err error) {
	for _, word := range words {
		params := map[string]int64{}
		for name, value := range pairs(strings.Split(word, ",")) {
			if params[name], err = strconv.ParseInt(value, 10, 64); err != nil {
				return err
			}
		}
		e.sizes = append(e.sizes, params)
	}
	return nil
}

func pairs(words []string) map[string]string {
	values := map[string]string{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		values[key] = value
	}
	return values
}

func parseOptions(words []string) (options compiler.Options, err error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&options.Strict, "strict", false, "")
	flags.Func("disable", "", func(names string) error {
		options.Disable = strings.Split(names, ",")
		return nil
	})
	if err = flags.Parse(words); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	return options, err
}
