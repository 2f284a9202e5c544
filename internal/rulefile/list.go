package rulefile

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	airflowtext "github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
)

// list compiles the items of a list, of which "$each" and "$if" give any number.
// The value is a dag.List, unless it takes in a list that is known only later.
func (c *compiler) list(nodes []yamlfile.Node) value {
	runs := make([]value, len(nodes)) // each gives a list
	for i, n := range nodes {
		switch {
		case n.Get("$each").Kind != yamlfile.Absent:
			runs[i] = c.each(n)
		case n.Get("$if").Kind != yamlfile.Absent:
			runs[i] = c.conditional(n)
		default:
			runs[i] = c.value(n).listed()
		}
	}
	return value{allConstant(runs), func(s scope) (_ dag.Value, err error) {
		lists := make([]dag.Value, len(runs))
		for i, run := range runs {
			if lists[i], err = run.of(s); err != nil {
				return nil, err
			}
		}
		if len(nodes) == 0 {
			return dag.List{}, nil
		}
		return s.concatenate(nodes[0].Pos(), lists)
	}}
}

// listed returns the list that holds v, and is empty if v finds nothing.
func (v value) listed() value {
	return value{v.constant, func(s scope) (dag.Value, error) {
		item, err := v.of(s)
		if item == nil {
			return dag.List{}, err
		}
		return dag.List{item}, err
	}}
}

// concatenate returns the items of all the lists, of which some may be known only later.
func (s scope) concatenate(pos dag.Pos, lists []dag.Value) (dag.Value, error) {
	var (
		terms []dag.Value
		known = dag.List{} // since the last list that is not
	)
	for _, list := range lists {
		if items, ok := list.(dag.List); ok {
			known = append(known, items...)
			continue
		}
		if s.isStepArgs() {
			known = append(known, runner.Splice(list))
			continue
		}
		if len(known) > 0 {
			terms = append(terms, known)
		}
		terms = append(terms, list)
		known = nil
	}
	if len(known) > 0 || terms == nil {
		terms = append(terms, known)
	}
	if len(terms) == 1 {
		return terms[0], nil
	}
	return s.sum(pos, terms)
}

// sum returns the Python that adds lists when Airflow loads the file.
func (s scope) sum(pos dag.Pos, terms []dag.Value) (sum dag.Value, _ error) {
	for _, term := range terms {
		_, isKnown := term.(dag.List)
		switch {
		case isKnown && s.templated && showsTags(term):
			return nil, failure(pos, "the plain text in %s would be rendered, since the list takes in one that is known only later", airflowtext.Show(term)).
				WithRemedy("Write that other list out.")
		case isKnown:
		case needsRendering(term):
			return nil, failure(pos, "the list takes in %s, whose items are known only when the task runs", airflowtext.Show(term)).
				WithRemedy("Let that be the whole list. Only the Args of a step can have other items beside it.")
		default:
			term = dag.Call{Func: dag.Symbol{Name: "list"}, Args: []dag.Value{term}}
		}
		if sum != nil {
			term = airflow.Python("$ + $", sum, term)
		}
		sum = term
	}
	return sum, nil
}

// each compiles {$each: LIST, items: [...]}. Without items, it gives those of the list.
func (c *compiler) each(n yamlfile.Node) value {
	var spec struct {
		Over  yamlfile.Node `yaml:"$each"`
		Items yamlfile.Node `yaml:"items"`
	}
	c.decode(n, &spec)
	over, splices := c.value(spec.Over), spec.Items.Kind == yamlfile.Absent
	c.loops++
	body := c.list(several(spec.Items))
	c.loops--
	return value{false, func(s scope) (dag.Value, error) {
		v, err := over.of(s)
		if err != nil {
			return nil, err
		}
		rounds, known := roundsOver(v)
		_, isMapping := v.(dag.Dict)
		switch {
		case splices && (isLater(v) || isRenderedList(v)):
			return v, nil
		case isLater(v):
			return nil, failure(spec.Over.Pos(), `the items of %s are not known before the DAG runs`, airflowtext.Show(v)).
				WithRemedy(`If a Variable gives them, supply that with --var. Without "items", the list can stay unknown.`)
		case !known:
			return nil, failure(spec.Over.Pos(), `"$each" needs a list or a mapping, and gets %s`, airflowtext.Show(v)).
				WithRemedy("Make a list of text with the filter split or words.")
		case splices && isMapping:
			return nil, failure(spec.Over.Pos(), `"$each" gets the mapping %s, and has no "items"`, airflowtext.Show(v)).
				WithRemedy(`Say what each entry gives, as in items: ["${key}=${item}"].`)
		}
		lists := make([]dag.Value, len(rounds))
		for i, round := range rounds {
			s.loop = round
			if splices {
				lists[i] = dag.List{round.Get(itemVariable)}
			} else if lists[i], err = body.of(s); err != nil {
				return nil, err
			}
		}
		return s.concatenate(n.Pos(), lists)
	}}
}

// roundsOver returns the variables of each round of a loop over v, if v has known
// items. The key of a list's item is its index.
func roundsOver(v dag.Value) (rounds []dag.Dict, known bool) {
	add := func(key, item dag.Value) {
		rounds = append(rounds, dag.Dict{{Key: keyVariable, Value: key}, {Key: itemVariable, Value: item}})
	}
	switch v := v.(type) {
	case nil, dag.Null:
		return nil, true
	case dag.Dict:
		for _, e := range v {
			add(dag.String(e.Key), e.Value)
		}
		return rounds, true
	}
	items, known := itemsOf(v)
	for i, item := range items {
		add(dag.Int(i), item)
	}
	return rounds, known
}

// itemsOf returns the items of a list or a tuple, which may be empty.
func itemsOf(v dag.Value) (dag.List, bool) {
	if e, ok := v.(dag.Expr); ok && e.Lang == model.Python && slices.Equal(e.Text, []string{"()"}) {
		return nil, true
	}
	return model.Items(v)
}

// isLater reports whether not even the type of v is known before the DAG loads or runs.
func isLater(v dag.Value) bool {
	switch v.(type) {
	case dag.Ref, dag.Symbol, dag.Call, dag.Expr:
		_, known := itemsOf(v)
		return !known
	}
	return false
}

// isRenderedList reports whether v is one tag, which may render to a list.
func isRenderedList(v dag.Value) bool {
	parts, ok := v.(dag.Concat)
	return ok && len(parts) == 1 && needsRendering(v)
}

// conditional compiles {$if: VALUE, items: [...]}.
func (c *compiler) conditional(n yamlfile.Node) value {
	var spec struct {
		Condition yamlfile.Node `yaml:"$if"`
		Items     yamlfile.Node `yaml:"items,required"`
	}
	c.decode(n, &spec)
	condition, body := c.value(spec.Condition), c.list(several(spec.Items))
	return value{false, func(s scope) (dag.Value, error) {
		v, err := condition.of(s)
		if err != nil {
			return nil, err
		}
		switch holds, known := truth(v); {
		case !known:
			return nil, failure(spec.Condition.Pos(), "whether %s is set is not known before the DAG runs", airflowtext.Show(v)).
				WithRemedy(`If it always is, write the items without "$if".`)
		case holds:
			return body.of(s)
		}
		return dag.List{}, nil
	}}
}

// truth returns what Python's bool makes of v, and whether that is known.
func truth(v dag.Value) (holds, known bool) {
	if items, ok := itemsOf(v); ok {
		return len(items) > 0, true
	}
	switch v := v.(type) {
	case dag.String:
		return v != "", true
	case dag.Float:
		return v != 0, true
	case dag.Dict:
		return len(v) > 0, true
	case dag.Concat:
		hasText := slices.ContainsFunc(v, func(part dag.Value) bool {
			_, isText := part.(dag.String)
			return isText || isDate(part)
		})
		return hasText, hasText
	}
	return model.Truth(v)
}
