package usage

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A search goes through all that some code reaches.
type search struct {
	*Survey
	open    []*summary
	seen    map[syntax.Node]bool
	used    map[string]bool     // the attributes, and the deeds
	dormant map[string][]member // those whose names are not yet used
	// What may be called by a name that the code does not spell: the members of some
	// classes or, with reflects, of all, and whatever some modules hold.
	callable []member
	reflects bool
	exposed  []*scope
	guessing bool

	reached []Definition // other than by a guess
	guessed []Definition
	uses    []dag.Use
	found   map[dag.Use]bool // without their places
}

// search returns the uses of start and of all that it reaches, nearest first. Of
// those that differ only in their places it keeps the first.
func (s *Survey) search(start *summary) []dag.Use {
	leadsNowhere := len(start.reaches) == 0 && len(start.members) == 0 && len(start.exposes) == 0
	if leadsNowhere && len(start.uses) == 0 {
		return nil
	}
	return s.explore(start).uses
}

func (s *Survey) explore(start *summary) *search {
	x := &search{
		Survey: s, open: []*summary{start},
		seen: map[syntax.Node]bool{}, used: map[string]bool{}, dormant: map[string][]member{}, found: map[dag.Use]bool{},
	}
	x.run()
	x.guessing = true
	for x.guess() {
		x.run()
	}
	return x
}

func (x *search) run() {
	for ; len(x.open) > 0; x.open = x.open[1:] {
		next := x.open[0]
		for _, use := range next.uses {
			x.record(use)
		}
		for _, d := range next.reaches {
			x.reach(d)
		}
		for _, name := range next.attributes {
			x.use(name)
		}
		for _, m := range next.members {
			isSpecial := strings.HasPrefix(m.name, "__") && m.name != "__init__"
			if x.used[m.name] || isSpecial {
				x.wake(m)
			} else {
				x.dormant[m.name] = append(x.dormant[m.name], m)
			}
		}
		if next.extendsLibrary {
			x.callable = append(x.callable, next.members...)
		}
		x.reflects = x.reflects || next.reflects
		x.exposed = append(x.exposed, next.exposes...)
	}
}

// guess opens the code that may be called unseen, and reports whether there is any.
func (x *search) guess() bool {
	if x.reflects {
		for _, name := range slices.Sorted(maps.Keys(x.dormant)) {
			x.callable = append(x.callable, x.dormant[name]...)
		}
	}
	for _, m := range x.callable {
		if m.Node != nil {
			x.reach(m.Definition)
		}
	}
	for _, module := range x.exposed {
		x.reflects = true
		for _, statement := range module.body {
			x.reach(Definition{Path: module.path, Node: statement})
		}
	}
	x.callable, x.exposed = nil, nil
	return len(x.open) > 0
}

func (x *search) reach(d Definition) {
	if !x.seen[d.Node] {
		x.seen[d.Node] = true
		if x.guessing {
			x.guessed = append(x.guessed, d)
		} else {
			x.reached = append(x.reached, d)
		}
		x.open = append(x.open, x.summarize(d))
	}
}

func (x *search) use(name string) {
	if x.used[name] {
		return
	}
	x.used[name] = true
	for _, m := range x.dormant[name] {
		x.wake(m)
	}
	delete(x.dormant, name)
}

func (x *search) wake(m member) {
	if m.Node != nil {
		x.reach(m.Definition)
	} else {
		x.record(m.use)
	}
}

// record adds a use. Of code that is only guessed to run it keeps just the uses of EMR.
// [OfPython] relies on that, since all of a Python script that a command names is such code.
func (x *search) record(use dag.Use) {
	if x.guessing && use.Kind != EMR {
		return
	}
	use.Sure = use.Sure && !x.guessing
	anywhere := use
	anywhere.Pos = dag.Pos{}
	if !x.found[anywhere] {
		x.found[anywhere] = true
		x.uses = append(x.uses, use)
	}
}
