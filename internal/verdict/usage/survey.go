package usage

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Host is what a survey needs of the reader of a DAG file.
type Host interface {
	// Roots returns the folders in which imports are looked for.
	Roots() []string
	// Source returns the module in a file of the user's, or nil. It runs nothing.
	Source(path string) *syntax.File
	// Script returns the text of a file in the DAG folder, or "".
	Script(path string) string
	// Plugins returns the paths of the modules that may define a plugin, unless Global tells what they offer.
	Plugins() []string
	// Global tells what reading the DAG file has shown of a variable of a module:
	// the code in it, and whether it holds a task or another part of a DAG.
	Global(path, name string) (code []Definition, isStructure bool)
	Position(path string, offset int) dag.Pos
}

// A Definition is a function, a class or a statement in one of the user's files.
type Definition struct {
	Path string
	Node syntax.Node
}

// A Survey follows the names in the user's code to all that it can reach, through
// modules, and also through those that only a function imports. It does not
// evaluate, so it takes any function that is named to be called, and any method of
// a class that is reached if its name is used anywhere.
//
// Code can also be called by a name that is computed, or by a library. What is found
// only where that is possible is not sure.
type Survey struct {
	host      Host
	folders   []string // those that the code seen so far may add to sys.path
	modules   map[string]*scope
	functions map[*syntax.FuncDef]*scope
	summaries map[syntax.Node]*summary
}

// NewSurvey returns a survey of the files of a host.
func NewSurvey(host Host) *Survey {
	return &Survey{host: host, modules: map[string]*scope{}, functions: map[*syntax.FuncDef]*scope{}, summaries: map[syntax.Node]*summary{}}
}

// Roots is where a search starts.
type Roots struct {
	Code       []Definition
	Attributes []string // those that Airflow looks up in the classes among the code
	// Values is searched for names of the user's code and for calls of libraries. Its
	// Symbols without a module are globals of the file Main.
	Values dag.List
	Main   string
	Pos    dag.Pos // of the values
	Role   Role
}

// A Role is what Airflow does with a value.
type Role uint8

// The roles.
const (
	Data     Role = iota // it is handed to code, which may call any of its methods
	Callable             // it is called
	Hook                 // it is called with the context of a task that is yet to run
)

// Uses returns the uses of all the code that can be reached from the roots.
func (s *Survey) Uses(roots Roots) []dag.Use { return s.search(s.startOf(roots)) }

// Reached returns all the code that may run from the roots.
func (s *Survey) Reached(roots Roots) []Definition {
	x := s.explore(s.startOf(roots))
	return slices.Concat(x.reached, x.guessed)
}

func (s *Survey) startOf(roots Roots) *summary {
	start := &summary{reaches: roots.Code, attributes: append(slices.Clip(roots.Attributes), "__init__"), reflects: roots.Role == Data}
	s.addValues(start, roots)
	return start
}

// RunTimeMethods returns those of an operator that Airflow calls when its task runs.
func RunTimeMethods() []string {
	return []string{
		"execute", "execute_complete", "execute_callable", "pre_execute", "post_execute", "on_kill", "poke", "choose_branch", "hook",
		"prepare_template", "render_template_fields", "render_template", "get_emr_response", "state_from_response",
		"failure_message_from_response",
	}
}

// UsesOfClass returns those of an operator that is defined by the classes.
func (s *Survey) UsesOfClass(classes []Definition) []dag.Use {
	// The constructor runs when the file is loaded, and the reader has seen what it
	// does to the arguments.
	atRunTime := RunTimeMethods()
	running := s.explore(&summary{reaches: classes, attributes: atRunTime})
	uses := running.uses
	for _, class := range classes {
		uses = append(uses, s.overrides(class)...)
	}
	for _, use := range s.search(&summary{reaches: classes, attributes: append(atRunTime, "__init__")}) {
		if use.Kind != Argument && !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return append(uses, s.ownChanges(classes, running.reached)...)
}

// UsesOfProgram returns those of a script that a command names, if it lies in the
// DAG folder. Since that is a guess from its path, none is sure.
func (s *Survey) UsesOfProgram(named string) []dag.Use {
	var start summary
	s.addProgram(&start, named)
	return s.search(&start)
}

// Program returns the text of a script that a command names, or "" if the DAG folder lacks it.
func (s *Survey) Program(named string) string {
	for rest := range tails(named) {
		if script := s.host.Script(rest); script != "" {
			return script
		}
	}
	return ""
}

func (s *Survey) addProgram(to *summary, named string) {
	for rest := range tails(named) {
		if strings.HasSuffix(rest, ".py") && s.module(rest) != nil {
			to.exposes = append(to.exposes, s.module(rest))
			return
		}
		script := s.host.Script(rest)
		for _, use := range inScript(script, cuesIn(script)) {
			use.Sure = use.Kind != EMR
			to.note(use, s.host.Position(rest, 0))
		}
		if script != "" {
			return
		}
	}
}

// tails yields what a path may be within the DAG folder, which is deployed anywhere:
// each of its ends, longest first.
func tails(named string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest, more := strings.TrimPrefix(path.Clean(named), "/"), true
		for more && yield(rest) {
			_, rest, more = strings.Cut(rest, "/")
		}
	}
}

// addValues adds what the values of the roots name.
func (s *Survey) addValues(to *summary, roots Roots) {
	add := func(symbol dag.Symbol) {
		main := s.module(roots.Main)
		var found target
		if symbol.Module == "" {
			parts := strings.Split(symbol.Name, ".")
			found = s.variable(main, parts[0], parts[1:], 0)
		} else {
			found = s.imported(main, 0, strings.Split(strings.TrimSuffix(symbol.Module+"."+symbol.Name, "."), "."), 0)
		}
		to.add(found, true, roots.Pos)
		isOutside := len(found.code) == 0 && found.library != "" && isUnseen(found.library)
		switch {
		case isOutside && roots.Role == Hook:
			to.note(dag.Use{Kind: Unseen, Name: found.library}, roots.Pos)
		case isOutside && roots.Role == Callable && dag.Equal(roots.Values[0], symbol):
			to.note(dag.Use{Kind: Unread, Name: found.library}, roots.Pos)
		}
	}
	addClient := func(callee dag.Symbol, keyword string, argument dag.Value) {
		text, isText := argument.(dag.String)
		if !isText {
			return
		}
		if use, ok := ofClient(callee.String(), keyword, string(text)); ok {
			to.note(use, roots.Pos)
		}
	}
	for v := range dag.Walk(roots.Values) {
		switch v := v.(type) {
		case dag.Symbol:
			add(v)
		case dag.Call:
			add(v.Func)
			for _, argument := range v.Kwargs {
				addClient(v.Func, argument.Key, argument.Value)
			}
			for _, argument := range v.Args {
				addClient(v.Func, "", argument)
			}
			if use, ok := ofMethod(v.Func.Name[strings.LastIndexByte(v.Func.Name, '.')+1:]); ok {
				to.note(use, roots.Pos)
			}
		}
	}
}
