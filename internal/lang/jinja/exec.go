package jinja

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A scope holds the variables of one run of a block.
type scope struct {
	parent     *scope
	block      *block
	vars       map[string]value
	parameters bool // the outermost scope, whose variables the caller gave
	top        bool // a whole template
	ended      bool
}

func (s *scope) set(name string, v value) {
	if s.vars == nil {
		s.vars = map[string]value{}
	}
	s.vars[name] = v
}

func (r *renderer) lookup(s *scope, name string) value {
	// Jinja2 decides while compiling which scope a name belongs to. Where that
	// can differ from what this search finds, the name is refused.
	var setLater, included bool
	for inner := s; s != nil; s = s.parent {
		if v, ok := s.vars[name]; ok {
			if included && name == "loop" {
				r.refusef("reading loop in an included template")
			}
			if setLater && (s.parameters || included) {
				r.refusef("reading %s in a loop or macro before the set that hides it", name)
			}
			return v
		}
		setLater = setLater || s != inner && !included && s.block != nil && s.block.assigns[name]
		included = included || s.top
	}
	if r.isDeferred(nil, name) {
		r.refuseDeferred(name)
	}
	if global, ok := r.global(name); ok && !setLater {
		return global
	}
	return &undefined{name: name, pos: r.pos}
}

// A jump says how a run of statements ended.
type jump uint8

const (
	noJump jump = iota
	breakLoop
	continueLoop
)

// run renders a whole template, and returns its variables.
func (r *renderer) run(template *block, outer *scope) *scope {
	s := &scope{parent: outer, block: template, top: true}
	r.execAll(template.stmts, s)
	return s
}

// execBlock runs the block of s, which then ends.
func (r *renderer) execBlock(s *scope) jump {
	j := r.execAll(s.block.stmts, s)
	s.ended = true
	return j
}

func (r *renderer) execAll(stmts []stmt, s *scope) jump {
	r.enter()
	defer r.leave()
	for _, st := range stmts {
		r.pos = st.position()
		r.spend(1)
		if j := r.exec(st, s); j != noJump {
			return j
		}
	}
	return noJump
}

func (r *renderer) exec(st stmt, s *scope) jump {
	switch st := st.(type) {
	case *printStmt:
		r.write(r.out, r.print(st, s))
	case *doStmt:
		r.eval(st.value, s)
	case *ifStmt:
		for i, body := range st.bodies {
			if i == len(st.tests) || r.truth(r.eval(st.tests[i], s)) {
				return r.execAll(body, s)
			}
		}
	case *forStmt:
		r.execFor(st, s)
	case *jumpStmt:
		return st.jump
	case *setStmt:
		r.assign(st.target, r.eval(st.value, s), s)
	case *captureStmt:
		r.execCapture(st, s)
	case *withStmt:
		inner := &scope{parent: s, block: st.body}
		for i, target := range st.targets {
			r.assign(target, r.eval(st.values[i], s), inner)
		}
		return r.execBlock(inner)
	case *macroStmt:
		s.set(st.name, &macro{st, s})
	case *callStmt:
		callee, args := r.eval(st.call.callee, s), r.evalArgs(st.call.args, s)
		r.addNamed(&args, "caller", &macro{st.caller, s})
		r.write(r.out, r.text(r.call(callee, args)))
	case *includeStmt:
		if template := r.load(r.eval(st.template, s), st.ignoreMissing); template != nil && st.withContext {
			r.run(template, s)
		} else if template != nil {
			r.includeAlone(template, s)
		}
	case *importStmt:
		r.execImport(st, s)
	}
	return noJump
}

func (r *renderer) execCapture(st *captureStmt, s *scope) {
	inner := &scope{parent: s, block: st.body}
	var v value = r.capture(func() { r.execBlock(inner) })
	if st.filter != nil {
		inner.set(blockText, v)
		v = r.eval(st.filter, inner)
	}
	if st.target == nil {
		r.write(r.out, r.text(v))
	} else {
		r.assign(st.target, v, s)
	}
}

// blockText is the variable, which no template can name, that holds the text of
// a block while its filters run.
const blockText = ""

func (r *renderer) assign(target expr, v value, s *scope) {
	switch target := target.(type) {
	case *nameExpr:
		s.set(target.name, v)
	case *attrExpr:
		ns, ok := r.eval(target.object, s).(*namespace)
		if !ok {
			r.failf("only a namespace() can be given attributes")
		}
		r.put(ns.attrs, target.name, v)
	case *listExpr:
		items := r.items(v)
		if len(items) != len(target.items) {
			r.failf("cannot unpack %d values into %d names", len(items), len(target.items))
		}
		for i, item := range items {
			r.assign(target.items[i], item, s)
		}
	}
}

// load returns the template with the given name, or nil if that may be missing.
func (r *renderer) load(nameValue value, mayBeMissing bool) *block {
	name, here := r.text(nameValue), r.pos
	if template, ok := r.templates[name]; ok {
		return template
	}
	if r.env.Load == nil {
		r.refusef("reading another template from here")
	}
	r.spend(stepsPerLoad)
	source, err := r.env.Load(name)
	if mayBeMissing && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		r.stop(dag.Errorf(here, "template-file", "cannot read the template %q: %v", name, err).
			WithRemedy("Name a file within the project."))
	}
	if r.templates == nil {
		r.templates, r.modules = map[string]*block{}, map[*block]*module{}
	}
	r.templates[name] = r.parse(source)
	r.pos = here
	return r.templates[name]
}

const stepsPerLoad = 500

// A module is a template that has been run for the sake of its variables.
type module struct {
	*scope
	text string
}

// module runs a template. Without outer variables it does so only once.
func (r *renderer) module(template *block, outer *scope) *module {
	m := r.modules[template]
	if m == nil || outer != nil {
		m = new(module)
		m.text = r.capture(func() { m.scope = r.run(template, r.snapshot(outer)) })
	}
	if outer == nil {
		r.modules[template] = m
	}
	return m
}

// snapshot returns the variables that s sees now, safe from later changes.
func (r *renderer) snapshot(s *scope) *scope {
	if s == nil {
		return nil
	}
	copied := &scope{parent: r.snapshot(s.parent), parameters: s.parameters}
	r.spend(1 + len(s.vars))
	for name, v := range s.vars {
		copied.set(name, v)
	}
	return copied
}

func (r *renderer) includeAlone(template *block, s *scope) {
	if !s.top { // there Jinja2 can print the text in the wrong place
		r.refusef("an include without context inside another tag")
	}
	r.write(r.out, r.module(template, nil).text)
}

func (r *renderer) execImport(st *importStmt, s *scope) {
	var outer *scope
	if st.withContext {
		outer = s
	}
	m := r.module(r.load(r.eval(st.template, s), false), outer)
	if st.module != "" {
		s.set(st.module, m)
	}
	for _, name := range st.names {
		s.set(name[1], r.exported(m, name[0], st.position()))
	}
}

// exported returns a variable of a module. What the module itself imports is its own.
func (r *renderer) exported(m *module, name string, pos dag.Pos) value {
	v, ok := m.vars[name]
	if own, isMacro := v.(*macro); isMacro && own.scope != m.scope || is[*module](v) {
		r.refusef("importing %s through another template", name)
	}
	if !ok || strings.HasPrefix(name, "_") {
		return &undefined{name: name, pos: pos, owner: "the imported template"}
	}
	return v
}
