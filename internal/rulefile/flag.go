package rulefile

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
)

// flagWord returns the finding for a word that is true or false in YAML 1.1, and
// text here, where Python would take even "no" for true.
func flagWord(n yamlfile.Node) (_ dag.Diagnostic, found bool) {
	meant := map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[strings.ToLower(n.Text())]
	if meant == "" || !n.Bare() {
		return dag.Diagnostic{}, false
	}
	return dag.Warningf(n.Pos(), "rule-flag-is-text", "%s is text here, and not true or false", n.Text()).
		WithRemedy("Write %s, or %q in quotes for the text.", meant, n.Text()), true
}

// refuseFlagWord reports such a word where it is hardly meant as text.
func (c *compiler) refuseFlagWord(n yamlfile.Node) {
	if d, found := flagWord(n); found {
		d.Severity = dag.Error
		c.report(d)
	}
}

// entryValue compiles the value of a key, and warns of such a word where it is used.
func (c *compiler) entryValue(n yamlfile.Node) value {
	v := c.value(n)
	d, found := flagWord(n)
	if !found {
		return v
	}
	return value{v.constant, func(s scope) (dag.Value, error) {
		s.report(d)
		return v.of(s)
	}}
}
