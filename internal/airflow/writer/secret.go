package writer

import (
	"io/fs"
	"path"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// checkSecrets refuses an output that would hold a secret which the source keeps elsewhere.
func (w *writer) checkSecrets(text string) {
	if w.origin == nil || len(w.source.Assumptions)+len(w.origin.Supporting) == 0 {
		return
	}
	w.report(w.origin.leakedVars(text)...)
	w.report(w.origin.leakedData(text)...)
}

// CheckGraphs refuses graphs that hold a secret from --var, before a pass or a
// report can quote it where no name tells what it is.
func (o *Origin) CheckGraphs() error {
	if len(o.Source.Assumptions) == 0 {
		return nil
	}
	var texts []string
	for _, g := range o.DAGs {
		texts = append(texts, g.Header().Name, g.Header().Attrs.String())
		for _, n := range g.Nodes() {
			texts = append(texts, n.ID, n.Attrs.String())
		}
	}
	return o.leakedVars(strings.Join(texts, "\n")).Err()
}

// leakedVars returns an error for each secret from --var that text shows.
func (o *Origin) leakedVars(text string) (found dag.Diagnostics) {
	for _, assumption := range o.Source.Assumptions {
		name, value, _ := strings.Cut(assumption, "=")
		given := secret.GivenBy(name, value)
		if len(given) > 0 && given.Shown(text, o.text(o.Path)) {
			found = append(found, dag.Errorf(dag.Pos{File: o.Source.Path}, "secret", "the value of --var %s looks like a secret, and would be copied into the DAG", name).
				WithRemedy("Leave that value out, so that Airflow looks it up. If the DAG's structure needs it, pass the secret to the task "+
					"in a template such as {{ var.value.NAME }}, or read JSON with Variable.get(..., deserialize_json=True)."))
		}
	}
	return found
}

// leakedData returns an error for each data file from which text has a secret. What the
// source parses as JSON or YAML is read again, so this is plain text or a template.
func (o *Origin) leakedData(text string) (found dag.Diagnostics) {
	var shown []secret.Span
	for _, name := range o.Supporting {
		if path.Ext(name) == ".py" {
			continue
		}
		if shown == nil {
			shown = secret.InText(text)
			if shown == nil {
				return nil
			}
		}
		data, source := o.text(name), o.text(o.Path)
		for _, s := range shown {
			// With the marks around it, even a short secret is not met by chance.
			value, announced := text[s.Start:s.End], text[max(s.Start-1, 0):s.End]
			isCopied := strings.Contains(data, announced) || strings.TrimSpace(data) == value
			if s.Level == secret.Certain && isCopied && !strings.Contains(source, announced) {
				found = append(found, dag.Errorf(dag.Pos{File: o.Source.Path}, "secret", "%s holds a secret, %s, which would be written into the file", name, s.Name).
					WithRemedy("Keep it in an Airflow connection or Variable, and write {{ conn.ID.password }} or {{ var.value.NAME }} in its place."))
				break
			}
		}
	}
	return found
}

// text returns a file of the DAG folder, or nothing.
func (o *Origin) text(name string) string {
	data, _ := fs.ReadFile(o.Folder, name)
	return string(data)
}
