package usage

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// IsPluginList reports whether Airflow 1.10 offered the members of a plugin's list with
// this name, in its own module with the same name.
func IsPluginList(name string) bool {
	return slices.Contains([]string{"operators", "sensors", "hooks", "macros"}, name)
}

// pluginMember returns what a plugin offers under a name, as Airflow 1.10 did: an
// operator X of the plugin p as airflow.operators.p.X, or as airflow.operators.X.
func (s *Survey) pluginMember(parts []string, depth int) (target, bool) {
	if len(parts) < 3 || parts[0] != "airflow" || !IsPluginList(parts[1]) {
		return target{}, false
	}
	for _, path := range s.host.Plugins() {
		m := s.module(path)
		if m == nil {
			continue
		}
		for _, statement := range m.body {
			name, members := offeredBy(statement, parts[1])
			rest := parts[2:]
			if rest[0] == name && len(rest) > 1 {
				rest = rest[1:]
			}
			if slices.ContainsFunc(members, func(e syntax.Expr) bool { return isName(e, rest[0]) }) {
				return s.variable(m, rest[0], rest[1:], depth), true
			}
		}
	}
	return target{}, false
}

// mayLeadToPlugin reports whether a name that starts with parts may be a [Survey.pluginMember].
func (s *Survey) mayLeadToPlugin(parts []string) bool {
	return parts[0] == "airflow" && (len(parts) == 1 || IsPluginList(parts[1])) && len(s.host.Plugins()) > 0
}

// offeredBy returns the name of the plugin that a statement defines, and one of its lists.
func offeredBy(statement syntax.Stmt, list string) (name string, members []syntax.Expr) {
	plugin, ok := statement.(*syntax.ClassDef)
	if !ok || !slices.ContainsFunc(plugin.Bases, func(base syntax.Expr) bool { return syntax.LastName(base) == "AirflowPlugin" }) {
		return "", nil
	}
	for _, field := range plugin.Body {
		key, value := assignment(field)
		if text, isText := value.(*syntax.String); isText && key == "name" {
			name = text.Value
		}
		if key == list {
			members = elementsOf(value)
		}
	}
	return name, members
}
