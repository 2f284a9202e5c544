package migrate

import (
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Program knows what the files of a DAG folder do with each other's functions.
// It does not change once it is made, so several goroutines may use it.
type Program struct {
	modules map[string][]*member // by the last word of their names
	uses    map[symbol]*foreignUses
	// escaped holds the names of the modules and functions that are used in a way that is not followed.
	escaped map[string]bool
}

// A symbol is a top-level name of a module, which goes by the last word of its own name.
type symbol struct{ module, name string }

// foreignUses are the uses that other modules make of a function.
type foreignUses struct {
	tasks     []taskCall
	calls     []site
	untold    bool // one of them is neither
	mayBeTask bool // and stands in a file that makes a task of a function which is not known
}

// A member is a file of a Program.
type member struct {
	*functions
	body     []syntax.Stmt
	imported map[string]symbol // by the local name, at any depth
	stars    []string
}

// NewProgram reads the texts of Python files, given by the last word of their modules' names.
// It passes over those that do not parse, since they call nothing.
func NewProgram(ctx context.Context, texts map[string][]string) *Program {
	p := &Program{modules: map[string][]*member{}, uses: map[symbol]*foreignUses{}, escaped: map[string]bool{}}
	var members []*member
	for _, name := range sortedKeys(texts) {
		for _, text := range texts[name] {
			if file, err := syntax.Parse(ctx, []byte(text), syntax.Limits{}); err == nil {
				m := newMember(file)
				members = append(members, m)
				p.modules[name] = append(p.modules[name], m)
			}
		}
	}
	for _, m := range members {
		p.noteUses(m)
	}
	for name, namesakes := range p.modules {
		for _, m := range namesakes {
			p.link(name, m.functions)
		}
	}
	var all []*functions
	for _, m := range members {
		all = append(all, m.functions)
	}
	follow(all...)
	p.modules = nil
	return p
}

func newMember(file *syntax.File) *member {
	m := &member{functions: findFunctions(file.Body), body: file.Body, imported: map[string]symbol{}}
	inspectAll(file.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Import:
			for _, a := range n.Names {
				if a.As == "" {
					m.imported[a.Binds()] = symbol{name: a.Binds()}
				} else {
					m.imported[a.As] = symbol{name: lastWord(a.Name)}
				}
			}
		case *syntax.ImportFrom:
			for _, a := range n.Names {
				if a.Name == "*" {
					m.stars = append(m.stars, lastWord(n.Module))
				} else {
					m.imported[a.Binds()] = symbol{lastWord(n.Module), a.Name}
				}
			}
		}
		return true
	})
	return m
}

func lastWord(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// definition returns the function that a symbol is, and where that is defined. The symbol may
// be one that its module only imports.
func (p *Program) definition(s symbol) (symbol, *function) {
	seen := map[symbol]bool{}
	for queue := []symbol{s}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		for _, m := range p.modules[s.module] {
			if own := m.byName[s.name]; len(own) > 0 && own[0].isTopLevel() {
				return s, own[0]
			}
			queue = append(queue, m.origins(s.name)...)
		}
	}
	return symbol{}, nil
}

// origins returns the symbols of other modules that a name of m may stand for.
func (m *member) origins(name string) (origins []symbol) {
	if s, ok := m.imported[name]; ok {
		return []symbol{s}
	}
	for _, module := range m.stars {
		origins = append(origins, symbol{module, name})
	}
	return origins
}

// usesOf returns the function of another module that an expression of m names, with its uses; or nil.
func (p *Program) usesOf(m *member, x syntax.Expr) (*function, *foreignUses) {
	var origins []symbol
	switch x := x.(type) {
	case *syntax.Name:
		origins = m.origins(x.ID)
	case *syntax.Attribute:
		module := syntax.LastName(x.X)
		if s, ok := m.imported[module]; ok {
			module = s.name
		}
		origins = []symbol{{module, x.Name}}
	}
	for _, origin := range origins {
		if s, f := p.definition(origin); f != nil {
			if p.uses[s] == nil {
				p.uses[s] = &foreignUses{}
			}
			return f, p.uses[s]
		}
	}
	return nil, nil
}

// noteUses records what m does with the functions of other modules.
func (p *Program) noteUses(m *member) {
	told := map[syntax.Expr]bool{}
	for _, s := range m.sites {
		f, uses := p.usesOf(m, s.call.Func)
		switch {
		case f == nil:
			continue
		case f.isTask():
			uses.tasks = append(uses.tasks, callOfTask(s.call))
		default:
			uses.calls = append(uses.calls, s)
		}
		told[s.call.Func] = true
	}
	hasUntoldCallable := false
	for _, h := range m.handed {
		if _, uses := p.usesOf(m, h.function); uses != nil {
			uses.tasks = append(uses.tasks, h.taskCall)
			told[h.function] = true
		} else if h.positional != wholeContext && m.named(h.function) == nil {
			hasUntoldCallable = true
		}
	}
	owners := map[syntax.Expr]bool{} // what stands before a dot
	inspectAll(m.body, func(n syntax.Node) bool {
		x, _ := n.(syntax.Expr)
		if attribute, ok := x.(*syntax.Attribute); ok {
			owners[attribute.X] = true
			told[attribute.X] = describesFunction(attribute)
		}
		if told[x] {
			return true
		}
		if _, uses := p.usesOf(m, x); uses != nil {
			uses.untold = true
			uses.mayBeTask = uses.mayBeTask || hasUntoldCallable
		} else if name, ok := x.(*syntax.Name); ok && !owners[x] {
			p.escaped[m.imported[name.ID].name] = true // as a module does in getattr(jobs, name)
		}
		return true
	})
}

// link tells the top-level functions of a module what the others do with them.
func (p *Program) link(module string, fs *functions) {
	for _, f := range fs.all {
		uses := p.uses[symbol{module, f.name}]
		if uses == nil || !f.isTopLevel() {
			continue
		}
		f.foreign = *uses
		f.foreign.untold = uses.untold || p.escaped[module] || p.escaped[f.name] || len(fs.byName[f.name]) > 1
		f.tasks = slices.Concat(f.tasks, uses.tasks)
	}
}
