package dag_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
)

func TestDictChangesAreCopies(t *testing.T) {
	base := append(make(dag.Dict, 0, 8), dag.Entry{"a", dag.Int(1)}, dag.Entry{"b", dag.Int(2)})
	withC, withD := base.With("c", dag.Int(3)), base.With("d", dag.Int(4))
	assert.Equal(t, "{a: 1, b: 2, c: 3}", withC.String())
	assert.Equal(t, "{a: 1, b: 2, d: 4}", withD.String())
	assert.Equal(t, "{a: 0, b: 2}", base.With("a", dag.Int(0)).String())
	assert.Equal(t, "{b: 2}", base.With("a", nil).String())
	assert.Equal(t, "{}", base.Without("a", "b", "z").String())
	assert.Equal(t, "{a: 1, b: 2}", base.String())
	assert.Nil(t, base.Get("z"))
}

func TestJoin(t *testing.T) {
	ref := dag.Ref{Node: "a"}
	assert.Equal(t, dag.String(""), dag.Join())
	assert.Equal(t, dag.String("v2"), dag.Join(dag.String("v"), dag.Int(2)))
	assert.Equal(t,
		dag.Concat{dag.String("ab"), ref, dag.String("cd")},
		dag.Join(dag.String("a"), dag.Join(dag.String("b"), ref, dag.String("c")), dag.String("d")))

	found, ok := dag.AsRef(dag.Join(dag.String(""), ref))
	assert.True(t, ok)
	assert.Equal(t, ref, found)
	_, ok = dag.AsRef(dag.Join(dag.String("x"), ref))
	assert.False(t, ok)
}

func TestJoinReturnsACopy(t *testing.T) {
	own := dag.Concat{dag.String("a"), dag.Ref{Node: "n"}}
	dag.Join(own).(dag.Concat)[0] = dag.String("b")
	dag.Join(own...).(dag.Concat)[0] = dag.String("c")
	assert.Equal(t, dag.String("a"), own[0])
}

func TestEqualTakesDictsOfAnySizeInAnyOrder(t *testing.T) {
	var d dag.Dict
	for i := range dag.Int(50) {
		d = d.With(i.String(), i)
		reversed := slices.Clone(d)
		slices.Reverse(reversed)
		assert.True(t, dag.Equal(d, reversed))
		assert.False(t, dag.Equal(d, reversed.With("0", dag.Null{})))
	}
}

func TestEqual(t *testing.T) {
	distinct := func() []dag.Value {
		one := []dag.Value{dag.Int(1)}
		return []dag.Value{
			nil, dag.Null{}, dag.Bool(true), dag.Int(1), dag.Float(1), dag.Float(math.NaN()), dag.String("1"),
			dag.List{}, dag.List(one), dag.Concat(one), dag.Dict{}, dag.Dict{{"a", dag.Int(1)}}, dag.Dict{{"b", dag.Int(1)}},
			dag.Ref{Node: "a"}, dag.Ref{Node: "a", Key: "k"}, dag.Ref{Node: "a", Path: one}, dag.Ref{Node: "a", Target: true},
			dag.Symbol{Name: "f"}, dag.Symbol{Module: "m", Name: "f"},
			dag.Call{}, dag.Call{Func: dag.Symbol{Name: "f"}}, dag.Call{Args: one}, dag.Call{Kwargs: dag.Dict{{"a", dag.Int(1)}}},
			dag.Expr{Text: []string{"x"}}, dag.Expr{Lang: "sql", Text: []string{"x"}}, dag.Expr{Text: []string{"x", ""}, Holes: one},
		}
	}
	for i, a := range distinct() {
		for j, b := range distinct() {
			assert.Equal(t, i == j, dag.Equal(a, b), "%#v and %#v", a, b)
		}
	}
	assert.True(t, dag.Equal(dag.Dict{{"a", dag.Int(1)}, {"b", dag.Int(2)}}, dag.Dict{{"b", dag.Int(2)}, {"a", dag.Int(1)}}))
}

func TestRefsAndReplaceReachEveryKindOfValue(t *testing.T) {
	around := func(v dag.Value) dag.Dict {
		return dag.Dict{
			{"list", dag.List{v}},
			{"text", dag.Join(dag.String("x"), v)},
			{"call", dag.Call{Args: []dag.Value{v}, Kwargs: dag.Dict{{"k", v}}}},
			{"expr", dag.Expr{Text: []string{"", ""}, Holes: []dag.Value{v}}},
		}
	}
	ref := dag.Ref{Node: "a"}
	before := around(ref)
	assert.Len(t, slices.Collect(dag.Node{Attrs: before}.Refs()), 5)

	after := dag.Replace(before, func(v dag.Value) dag.Value {
		if dag.Equal(v, ref) {
			return dag.String("y")
		}
		return nil
	})
	assert.Equal(t, around(dag.String("y")), after)
	assert.Equal(t, around(ref), before)
}

func TestDiagnosticsOf(t *testing.T) {
	warning := dag.Warningf(dag.Pos{File: "f.py", Line: 2, Column: 3}, "odd", "it is %s", "odd").WithRemedy("Mend it.")
	failure := dag.Errorf(dag.Pos{}, "bad", "it is bad").At(dag.Node{ID: "a", Pos: dag.Pos{Line: 9}})
	assert.EqualError(t, dag.Diagnostics{warning, failure}, "f.py:2:3: warning: it is odd [odd]\n  Mend it.\n9: error: it is bad [bad]")
	assert.NoError(t, dag.Diagnostics{warning}.Err())

	found := dag.DiagnosticsOf(errors.Join(fmt.Errorf("reading: %w", dag.Diagnostics{warning, failure}.Err()), failure, errors.New("disk full")))
	assert.Equal(t, dag.Diagnostics{warning, failure, failure, dag.Errorf(dag.Pos{}, "failed", "disk full")}, found)
	assert.Nil(t, dag.DiagnosticsOf(nil))
}

func TestReplaceJoinsATextInWhichAPartIsPutBack(t *testing.T) {
	keepRefs := func(v dag.Value) dag.Value {
		if _, ok := v.(dag.Ref); ok {
			return v
		}
		return nil
	}
	ref := dag.Ref{Node: "a"}
	unjoined := dag.List{dag.Concat{dag.String("x"), dag.Int(1), ref}}
	assert.Equal(t, dag.List{dag.Concat{dag.String("x1"), ref}}, dag.Replace(unjoined, keepRefs))
}
