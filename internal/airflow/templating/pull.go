package templating

import (
	"iter"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
)

// A Pull is a call of xcom_pull that did not become a Ref.
type Pull struct {
	Tasks    []string // the task ids, if they are literal
	NoTask   bool     // it has no task_ids
	AnyKey   bool     // its key is None
	OtherDAG bool     // it has a dag_id
	DAG      string   // that id, if it is literal
}

// Pulls yields the calls of xcom_pull that remain as code in a split value.
func Pulls(v dag.Value) iter.Seq[Pull] {
	return func(yield func(Pull) bool) {
		for e := range codeIn(v, "xcom_pull") {
			for _, tokens := range tagsOf(e) {
				for i := range tokens {
					if !isPull(tokens, i) {
						continue
					}
					args, _ := pullArguments(bracketed(tokens, i+1))
					tasks, _ := taskIDs(args["task_ids"])
					in, _ := stringOf(args["dag_id"])
					if !yield(Pull{tasks, isAbsent(args["task_ids"]), args["key"] != nil && isAbsent(args["key"]), !isOwnDAG(args["dag_id"], ""), in}) {
						return
					}
				}
			}
		}
	}
}

// isPull reports whether token i is the name in ".xcom_pull(".
func isPull(tokens []token, i int) bool {
	return tokens[i].text == "xcom_pull" && textAt(tokens, i-1) == "." && textAt(tokens, i+1) == "("
}

// pullArguments names the arguments of a call. It reports false if one is
// repeated, misplaced or not among the four that every version of Airflow has.
func pullArguments(tokens []token) (args map[string][]token, plain bool) {
	names := []string{"task_ids", "dag_id", "key", "include_prior_dates"}
	args, plain = map[string][]token{}, true
	keywords := false
	for i, value := range items(tokens) {
		name := ""
		if textAt(value, 1) == "=" {
			name = value[0].text
			value = value[2:]
			keywords = true
		} else if i < len(names) && !keywords {
			name = names[i]
		}
		plain = plain && slices.Contains(names, name) && args[name] == nil && len(value) > 0
		args[name] = value
	}
	return args, plain
}

func isAbsent(tokens []token) bool {
	return slices.Contains([]string{"", "None", "none"}, spelling(tokens))
}

func isOwnDAG(tokens []token, own string) bool {
	if id, ok := stringOf(tokens); ok {
		return id == own && own != ""
	}
	return isAbsent(tokens) || slices.Contains([]string{"dag.dag_id", "ti.dag_id", "task_instance.dag_id"}, spelling(tokens))
}

// taskIDs returns the ids in a string, a list or a tuple, or nil.
func taskIDs(tokens []token) (ids []string, several bool) {
	if id, ok := stringOf(tokens); ok {
		return []string{id}, false
	}
	opener := textAt(tokens, 0)
	if opener != "[" && opener != "(" || tokens[0].closer != len(tokens)-1 {
		return nil, false
	}
	inside := bracketed(tokens, 0)
	for _, item := range items(inside) {
		id, ok := stringOf(item)
		if !ok {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, opener == "[" || len(ids) > 1 || textAt(inside, len(inside)-1) == ","
}

// A reference is a pull, with the indexes after it, that Refs can stand for.
type reference struct {
	refs    []dag.Ref
	several bool // its value is the list of the refs' values
	end     int  // the index of the first token after it
}

// referenceAt recognises ti.xcom_pull(...)[0]["k"] at token i.
func (o Options) referenceAt(tokens []token, i int) (r reference, ok bool) {
	if name := tokens[i].text; name != "ti" && name != "task_instance" || textAt(tokens, i-1) == "." ||
		i+2 >= len(tokens) || !isPull(tokens, i+2) {
		return r, false
	}
	args, plain := pullArguments(bracketed(tokens, i+3))
	ids, several := taskIDs(args["task_ids"])
	key, _ := stringOf(args["key"])
	if !plain || len(ids) == 0 || slices.Contains(ids, "") || !isOwnDAG(args["dag_id"], o.DAG) ||
		o.Keep != nil && slices.ContainsFunc(ids, o.Keep) || args["key"] != nil && key == "" ||
		!slices.Contains([]string{"", "False", "false"}, spelling(args["include_prior_dates"])) {
		return r, false
	}
	if key == "return_value" {
		key = ""
	}
	r = reference{several: several, end: i + 4 + tokens[i+3].closer}
	for _, id := range ids {
		r.refs = append(r.refs, dag.Ref{Node: id, Key: key})
	}
	return o.withIndexes(r, tokens), true
}

// withIndexes extends a reference over the literal indexes that follow it.
func (o Options) withIndexes(r reference, tokens []token) reference {
	for ; textAt(tokens, r.end) == "["; r.end += 1 + tokens[r.end].closer {
		index := literalIndex(bracketed(tokens, r.end))
		if index == nil {
			break
		}
		if !r.several {
			r.refs[0].Path = append(r.refs[0].Path, index)
			continue
		}
		n, isInt := index.(dag.Int)
		count := dag.Int(len(r.refs))
		if !isInt || n < -count || n >= count || o.dropsMissing() && count > 1 {
			break
		}
		r.refs, r.several = []dag.Ref{r.refs[(n+count)%count]}, false
	}
	return r
}

func literalIndex(tokens []token) dag.Value {
	if key, ok := stringOf(tokens); ok {
		return dag.String(key)
	}
	text := spelling(tokens)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return dag.Int(n)
	}
	return nil
}

// dropsMissing reports whether a pull from several tasks leaves out those that
// have no value. Airflow 1 and 3 give None in their place.
func (o Options) dropsMissing() bool { return o.Era == 2 }

// write adds the reference to an expression.
func (o Options) write(b *exprBuilder, r reference) {
	if !r.several {
		b.hole(r.refs[0])
		return
	}
	opening, closing := "[", "]"
	if o.dropsMissing() {
		opening, closing = "([", "] | reject('none') | list)"
	}
	b.text(opening)
	for i, ref := range r.refs {
		if i > 0 {
			b.text(", ")
		}
		b.hole(ref)
	}
	b.text(closing)
}
