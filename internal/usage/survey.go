package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// A Host is what a survey needs of the reader of a DAG file.
type Host interface {
	// Roots returns the folders in which imports are looked for.
	Roots() []string
	// Source returns the module in a file of the user's, or nil. It runs nothing.
	Source(path string) *syntax.File
	// Global tells what reading the DAG file has shown of a variable of a module:
	// the code in it, and whether it holds a task or another part of a DAG.
	Global(path, name string) (code []Definition, isStructure bool)
	Position(path string, offset int) dag.Pos
}

// A Definition is a function, a class or a statement in one of the user's files.
type Definition struct {
	Path string
	Node syntax.Node
	// Captured holds the names that it takes from the functions around it.
	Captured []string
}

// A Survey follows the names in the user's code to all that it can reach, through
// modules, and also through those that only a function imports. It does not
// evaluate, so it takes any function that is named to be called, and any method of
// a class that is reached if its name is used anywhere.
type Survey struct {
	host      Host
	modules   map[string]*module
	summaries map[syntax.Node]*summary
}

// NewSurvey returns a survey of the files of a host.
func NewSurvey(host Host) *Survey {
	return &Survey{host: host, modules: map[string]*module{}, summaries: map[syntax.Node]*summary{}}
}

// Roots is where a search starts.
type Roots struct {
	Code       []Definition
	Attributes []string // those that Airflow looks up in the classes among the code
	// Value is searched for names of the user's code and for calls of libraries. Its
	// Symbols without a module are globals of the file Main.
	Value dag.Value
	Main  string
	Pos   dag.Pos // of Value
	// IsHook says that the value is called with the context of a task that is yet to run.
	IsHook bool
}

// Uses returns the uses of all the code that can be reached from the roots.
func (s *Survey) Uses(roots Roots) []dag.Use {
	start := &summary{reaches: roots.Code, attributes: append(slices.Clip(roots.Attributes), "__init__")}
	s.addValue(start, roots)
	return s.search(start)
}

// UsesOfClass returns those of an operator that is defined by the classes.
func (s *Survey) UsesOfClass(classes []Definition) []dag.Use {
	// The constructor runs when the file is loaded, and the reader has seen what it
	// does to the arguments.
	atRunTime := []string{
		"execute", "execute_complete", "pre_execute", "post_execute", "on_kill", "poke", "choose_branch", "hook",
		"prepare_template", "render_template_fields", "render_template", "get_emr_response", "state_from_response",
		"failure_message_from_response",
	}
	uses := s.search(&summary{reaches: classes, attributes: atRunTime})
	for _, class := range classes {
		uses = append(uses, s.overrides(class)...)
	}
	for _, use := range s.search(&summary{reaches: classes, attributes: append(atRunTime, "__init__")}) {
		if use.Kind != Argument && !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return uses
}

// search returns the uses of start and of all that it reaches, nearest first. Of
// those that differ only in their places it keeps the first.
func (s *Survey) search(start *summary) (uses []dag.Use) {
	var (
		open     = []*summary{start}
		seen     = map[syntax.Node]bool{}
		found    = map[dag.Use]bool{}
		used     = map[string]bool{}         // the attributes
		dormant  = map[string][]Definition{} // the members of classes whose names are not yet used
		activate = func(definitions []Definition) {
			for _, d := range definitions {
				if !seen[d.Node] {
					seen[d.Node] = true
					open = append(open, s.summarize(d))
				}
			}
		}
	)
	for ; len(open) > 0; open = open[1:] {
		next := open[0]
		for _, use := range next.uses {
			anywhere := use
			anywhere.Pos = dag.Pos{}
			if !found[anywhere] {
				found[anywhere] = true
				uses = append(uses, use)
			}
		}
		activate(next.reaches)
		for _, name := range next.attributes {
			used[name] = true
			activate(dormant[name])
			delete(dormant, name)
		}
		for _, m := range next.members {
			isSpecial := strings.HasPrefix(m.name, "__") && m.name != "__init__"
			if used[m.name] || isSpecial {
				activate([]Definition{m.Definition})
			} else {
				dormant[m.name] = append(dormant[m.name], m.Definition)
			}
		}
	}
	return uses
}

// addValue adds what the value of the roots names.
func (s *Survey) addValue(to *summary, roots Roots) {
	main := s.module(roots.Main)
	add := func(symbol dag.Symbol, called bool) {
		name := strings.Trim(symbol.Module+"."+symbol.Name, ".")
		var found target
		if symbol.Module == "" {
			found = s.global(main, strings.Split(symbol.Name, "."), 0)
		} else {
			found = s.imported(main, 0, strings.Split(name, "."), 0)
		}
		to.add(found, called, roots.Pos)
		if roots.IsHook && found.library != "" && isUnseen(found.library) {
			to.note(dag.Use{Kind: Unseen, Name: found.library}, roots.Pos)
		}
	}
	for v := range dag.Walk(roots.Value) {
		switch v := v.(type) {
		case dag.Symbol:
			add(v, true) // for all that we know
		case dag.Call:
			add(v.Func, true)
			for _, argument := range slices.Concat(v.Kwargs, positional(v.Args)) {
				text, _ := argument.Value.(dag.String)
				if use, ok := ofClient(v.Func.String(), argument.Key, string(text)); ok {
					to.note(use, roots.Pos)
				}
			}
			if use, ok := ofMethod(v.Func.Name[strings.LastIndexByte(v.Func.Name, '.')+1:]); ok {
				to.note(use, roots.Pos)
			}
		}
	}
}

func positional(args []dag.Value) dag.Dict {
	entries := make(dag.Dict, len(args))
	for i, arg := range args {
		entries[i].Value = arg
	}
	return entries
}
