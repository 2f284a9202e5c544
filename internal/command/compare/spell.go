package compare

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/command/convert"
)

// A file is a DAG file, with what is known of its names.
type file struct {
	convert.DAGFile
	folder  *dataFolder
	values  map[string]dag.Value // of those that one assignment computes
	digests map[dag.Symbol]*reader.Digest
}

func newFile(read convert.DAGFile, folder *dataFolder) *file {
	f := &file{DAGFile: read, folder: folder, values: map[string]dag.Value{}, digests: map[dag.Symbol]*reader.Digest{}}
	for _, d := range f.Source.Definitions {
		for _, name := range d.Binds {
			if _, again := f.values[name]; again || len(d.Binds) > 1 {
				d.Value = nil
			}
			f.values[name] = d.Value
		}
	}
	return f
}

// digestOf returns that of the user's code with a name, or nil for a library's.
func (f *file) digestOf(name dag.Symbol) *reader.Digest {
	digest, known := f.digests[name]
	if !known {
		if d, isUsers := f.DigestOf(name); isUsers {
			digest = &d
		}
		f.digests[name] = digest
	}
	return digest
}

// resolve returns v with the file's names for calls replaced by those calls.
func (f *file) resolve(v dag.Value) dag.Value {
	const deepest = 4 // since each name may hold several others
	for range deepest {
		v = dag.Replace(v, func(part dag.Value) dag.Value {
			if name, ok := part.(dag.Symbol); ok && name.Module == "" {
				return f.values[name.Name]
			}
			return nil
		})
	}
	return v
}

// A speller writes the values of one task as text. Two values that are spelled alike
// are the same in each run, whichever side they are on.
type speller struct {
	*workflow
	node dag.Node // the zero Node for the DAG's own values
	// anonymous leaves out from which task an output is, as long as tasks are not paired.
	anonymous bool
	// forPeople gives the names of code in place of its digests, and plain punctuation.
	forPeople bool
}

// These enclose what is not known text. Text has its own of them escaped.
const (
	begin = "\x02"
	end   = "\x03"
	quote = "\x04"
)

// ownClass is the language of a dag.Expr that stands for the class of its task, which
// the user has written. Its text is the name.
const ownClass = "class"

var escaper = strings.NewReplacer("\x01", "\x01a", begin, "\x01b", end, "\x01c", quote, "\x01d")

func (s speller) exactly(v dag.Value) string { return s.spell(s.normal(v)) }

// shown returns the value of a facet without its secrets, or "" if there is no facet.
func (s speller) shown(f *facet) string {
	if f == nil {
		return ""
	}
	s.forPeople = true
	redacted := dag.Redact(dag.Dict{{Key: f.key, Value: s.normal(f.value)}}).(dag.Dict)
	return strings.NewReplacer(begin, "", end, "", quote, `"`).Replace(s.spell(redacted[0].Value))
}

// normal returns v as Airflow 3 has it, and with the task's id where a template asks for that.
func (s speller) normal(v dag.Value) dag.Value {
	v = s.resolve(v)
	if s.Source.Era < 3 {
		macros, _ := s.graph.Header().Attrs.Get("user_defined_macros").(dag.Dict)
		v, _ = migrate.Template(v, macros)
	}
	id := "'" + s.node.ID + "'"
	v = templating.Rename(v, map[string]string{
		"task.task_id": id, "ti.task_id": id, "task_instance.task_id": id,
		"task_instance_key_str": "(dag.dag_id ~ '__" + s.node.ID + "__' ~ ds_nodash)",
	})
	return dag.Replace(v, func(part dag.Value) dag.Value {
		if e, ok := part.(dag.Expr); ok && e.Lang == model.Jinja && len(e.Holes) == 0 && strings.TrimSpace(e.Text[0]) == id {
			return dag.String(s.node.ID)
		}
		return nil
	})
}

func (s speller) spell(v dag.Value) string {
	if _, isVariable := plainVariable(v); isVariable {
		v = dag.Join(v) // either way it is text
	}
	switch v := v.(type) {
	case dag.String:
		return quote + escaper.Replace(string(v)) + quote
	case dag.Concat:
		var b strings.Builder
		for _, part := range v {
			b.WriteString(s.spellPart(part))
		}
		return quote + b.String() + quote
	case dag.List:
		return "[" + strings.Join(s.spellEach(v), ", ") + "]"
	case dag.Dict:
		return "{" + strings.Join(s.spellEntries(v, ": "), ", ") + "}"
	case dag.Ref:
		return s.spellRef(v)
	case dag.Symbol:
		return s.spellName(v)
	case dag.Call:
		if seconds, known := model.SecondsOf(v); known {
			return strconv.Itoa(seconds) + " s"
		}
		if moment, zone, known := s.dateOf(v); known {
			return moment + " " + zone
		}
		return s.spellName(v.Func) + "(" + strings.Join(slices.Concat(s.spellEach(v.Args), s.spellEntries(v.Kwargs, "=")), ", ") + ")"
	case dag.Expr:
		return s.spellCode(v)
	}
	return v.String()
}

// spellPart spells a part of a text.
func (s speller) spellPart(part dag.Value) string {
	if known, ok := part.(dag.String); ok {
		return escaper.Replace(string(known))
	}
	if name, isVariable := plainVariable(part); isVariable {
		return begin + "{{ var.value." + name + " }}" + end
	}
	if e, ok := part.(dag.Expr); ok && e.Lang == model.JinjaTemplate {
		return s.spell(part)
	}
	return begin + "{{ " + s.spell(part) + " }}" + end
}

// plainVariable returns the name of the Variable that v is, as text and with no default.
func plainVariable(v dag.Value) (string, bool) {
	if call, ok := text.Only(v).(dag.Call); ok && len(call.Args)+len(call.Kwargs) > 1 {
		return "", false
	}
	return text.Variable(v)
}

func (s speller) spellEach(values []dag.Value) []string {
	spelled := make([]string, len(values))
	for i, v := range values {
		spelled[i] = s.spell(v)
	}
	return spelled
}

func (s speller) spellEntries(d dag.Dict, separator string) []string {
	spelled := make([]string, len(d))
	for i, e := range d {
		spelled[i] = s.spell(dag.String(e.Key)) + separator + s.spell(e.Value)
	}
	slices.Sort(spelled)
	return spelled
}

// spellRef names an output by the task that gives it on the old side.
func (s speller) spellRef(ref dag.Ref) string {
	i, exists := s.graph.Index(ref.Node)
	switch works := s.byTask[i]; {
	case s.forPeople || !exists:
	case s.anonymous:
		ref.Node = ""
	case len(works) != 1 || works[0].job != nil || works[0].twin == nil: // what it gives has no counterpart
		ref.Node += " in " + sideNames[s.side]
	case s.side == after:
		ref.Node = works[0].twin.ID
	}
	return ref.String()
}

func (s speller) spellName(name dag.Symbol) string {
	if digest := s.digestOf(name); digest != nil && !s.forPeople {
		return s.spellDigest(*digest)
	}
	if name.Module == "" {
		return name.Name
	}
	return catalog.Canonical(name.String())
}

func (s speller) spellDigest(d reader.Digest) string {
	parts := dag.List{dag.String(d.Sum)}
	for _, url := range d.URLs {
		parts = append(parts, dag.String(url))
	}
	for _, id := range d.Pulled {
		parts = append(parts, dag.Ref{Node: id})
	}
	picks := picksOf(s.graph, s.node)
	for _, returned := range d.Returned {
		if number := slices.Index(picks, returned); number >= 0 { // the runs show which task that is
			parts = append(parts, dag.Int(number))
		} else {
			parts = append(parts, dag.String(returned))
		}
	}
	return "code" + s.spell(parts)
}

func (s speller) spellCode(e dag.Expr) string {
	if e.Lang == ownClass && s.forPeople {
		return e.Text[0]
	}
	if e.Lang == ownClass {
		return s.spellDigest(s.classes[s.node.ID])
	}
	if _, content, isFile := text.TemplateFile(e); isFile && content != nil {
		return s.spell(content)
	}
	pieces := make([]string, len(e.Text))
	for i, piece := range e.Text {
		pieces[i] = escaper.Replace(piece)
	}
	if e.Lang == model.Jinja && !s.forPeople {
		pieces = strings.Split(tidy(strings.Join(pieces, begin)), begin)
	}
	var b strings.Builder
	if e.Lang != model.Jinja && (!s.forPeople || e.Lang != model.Python && e.Lang != model.JinjaTemplate) {
		b.WriteString(e.Lang + " ")
	}
	for i, piece := range pieces {
		b.WriteString(piece)
		if i < len(e.Holes) {
			b.WriteString(begin + s.spell(e.Holes[i]) + end)
		}
	}
	for pull := range templating.Pulls(e) { // the same id may be that of another task
		for _, id := range pull.Tasks {
			if !pull.OtherDAG && !s.forPeople {
				b.WriteString(begin + s.spellRef(dag.Ref{Node: id}) + end)
			}
		}
	}
	return begin + b.String() + end
}

var jinjaToken = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\pL\pN_]+|\S`)

// tidy returns a Jinja expression with one kind of quotes, and one space between its tokens.
func tidy(code string) string {
	tokens := jinjaToken.FindAllString(code, -1)
	for i, token := range tokens {
		if len(token) > 1 && token[0] == '"' && !strings.ContainsAny(token, `'\`) {
			tokens[i] = "'" + token[1:len(token)-1] + "'"
		}
	}
	return strings.Join(tokens, " ")
}
