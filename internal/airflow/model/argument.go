package model

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// Argument returns an argument of a task, or nil if it is missing or None.
func Argument(n dag.Node, name string) dag.Value {
	v := n.Attrs.Get(name)
	if _, none := v.(dag.Null); none {
		return nil
	}
	return v
}

// Flag returns an argument that is false by default, and whether it is known.
func Flag(n dag.Node, name string) (set, known bool) { return Truth(n.Attrs.Get(name)) }

// MayBeSet reports whether a flag is true, or known only later.
func MayBeSet(n dag.Node, name string) bool {
	set, known := Flag(n, name)
	return set || !known
}

// Truth returns what Python's bool makes of a flag or a count, and whether that is known.
func Truth(v dag.Value) (set, known bool) {
	switch v := v.(type) {
	case nil, dag.Null:
		return false, true
	case dag.Bool:
		return bool(v), true
	case dag.Int:
		return v != 0, true
	}
	return false, false
}

// IsMapped reports whether a task with these arguments is expanded when the DAG runs.
func IsMapped(arguments dag.Dict) bool {
	return slices.ContainsFunc(arguments, func(e dag.Entry) bool {
		expr, _ := e.Value.(dag.Expr)
		return e.Key == ExpandKwargs || expr.Lang == Expand
	})
}

// IsMappedGroup reports whether a task group is itself expanded when the DAG runs.
func IsMappedGroup(g dag.Group) bool {
	return g.Attrs.Get(GroupArguments) != nil || g.Attrs.Get(ExpandKwargs) != nil
}

// MappedGroups gives, by each group's id, the innermost mapped group that is or holds it, or "".
func MappedGroups(g *dag.Graph) map[string]string {
	mapped := map[string]string{}
	for _, group := range g.Header().Groups { // each follows its parent
		mapped[group.ID] = mapped[group.Parent]
		if IsMappedGroup(group) {
			mapped[group.ID] = group.ID
		}
	}
	return mapped
}

// Inputs returns the outputs that a task is given or fetches.
func Inputs(n dag.Node) []dag.Ref {
	refs := slices.Collect(n.Refs())
	if n.Code != nil {
		refs = append(refs, n.Code.Reads...)
	}
	return refs
}

// Seconds returns a duration as Python's timedelta.
func Seconds(seconds dag.Value) dag.Value {
	return dag.Call{
		Func:   dag.Symbol{Module: "datetime", Name: "timedelta"},
		Kwargs: dag.Dict{{Key: "seconds", Value: seconds}},
	}
}

// SecondsOf returns the length of a timedelta whose arguments are named whole numbers.
func SecondsOf(v dag.Value) (total int, known bool) {
	call, _ := v.(dag.Call)
	units := map[string]int{"seconds": 1, "minutes": 60, "hours": 60 * 60, "days": 24 * 60 * 60}
	if len(call.Args) == 1 {
		call.Kwargs = call.Kwargs.With("days", call.Args[0])
		call.Args = nil
	}
	for _, e := range call.Kwargs {
		count, isWhole := e.Value.(dag.Int)
		if !isWhole || units[e.Key] == 0 {
			return 0, false
		}
		total += int(count) * units[e.Key]
	}
	return total, call.Func.String() == "datetime.timedelta" && len(call.Args) == 0
}

// RendersNatively reports whether rendering turns a task's text into other values,
// and whether that is known.
func RendersNatively(h dag.Header, n dag.Node) (native, known bool) {
	const key = "render_template_as_native_obj"
	if own := Argument(n, key); own != nil {
		return Truth(own)
	}
	return Truth(h.Attrs.Get(key))
}

// IsFromFile reports whether a task, or the one that it replaces, was read from a file.
func IsFromFile(n dag.Node) bool { return n.Pos.Line > 0 }
