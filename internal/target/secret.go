package target

import (
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/jinja"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// namesSecret reports whether a property, variable or flag holds a credential.
func namesSecret(name string) bool {
	words := "." + strings.Join(Words(name), ".")
	if strings.Contains(words, ".secretkeyref.") {
		return false // its value names a secret of Kubernetes
	}
	return strings.Contains(words, ".fs.azure.account.key.") || strings.Contains(words, ".client.secret.") ||
		slices.ContainsFunc([]string{"password", ".secret.key", ".secret.access.key", ".client.secret", ".account.key", ".private.key", ".session.token"},
			func(ending string) bool { return strings.HasSuffix(words, ending) })
}

// isDatabricksSecret reports whether text is a reference that Databricks resolves.
func isDatabricksSecret(text string) bool {
	return strings.HasPrefix(text, "{{secrets/") && strings.HasSuffix(text, "}}")
}

// plainSecrets yields the name and the value of each credential that v spells out, whether in
// a dict or after a flag in a list.
func plainSecrets(v dag.Value) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for part := range dag.Walk(v) {
			entries, _ := part.(dag.Dict)
			words, _ := part.(dag.List)
			for i, word := range words {
				flag, _ := word.(dag.String)
				if name, value, joined := strings.Cut(string(flag), "="); joined {
					entries = append(entries, dag.Entry{Key: name, Value: dag.String(value)})
				} else if strings.HasPrefix(name, "--") && i+1 < len(words) {
					entries = append(entries, dag.Entry{Key: name, Value: words[i+1]})
				}
			}
			for _, e := range entries {
				if text, _ := e.Value.(dag.String); text != "" && !isDatabricksSecret(string(text)) && namesSecret(e.Key) && !yield(e.Key, string(text)) {
					return
				}
			}
		}
	}
}

// warnOfSecrets warns of each credential that the source's task spells out, and
// that is carried over into the written arguments.
func (t Task) warnOfSecrets(written dag.Dict) {
	for name, value := range plainSecrets(t.Node.Attrs) {
		// Quoting may have changed the value, or a platform the name.
		if all := written.String(); (strings.Contains(all, name) || strings.Contains(all, value)) && t.first("secret "+name) {
			t.Report(dag.Warningf(t.Node.Pos, "platform-secret", "the source spells out the value of %s in task %q, so the result does too", name, t.Node.ID).
				WithRemedy("Write {{ conn.ID.password }} or {{ var.value.NAME }} in its place."))
		}
	}
}

// WarnOfPasswords warns if env holds a connection's password, which becomes
// part of the job's description on the platform.
func (t Task) WarnOfPasswords(env dag.Dict) {
	for _, e := range env {
		if _, field, ok := jinja.Connection(e.Value); ok && field == "password" {
			t.Report(dag.Warningf(t.Node.Pos, "platform-secret",
				"task %q sends a password in %s; Airflow masks it in its logs, but %s shows it to all who may see the job",
				t.Node.ID, e.Key, t.platform.Title).
				WithRemedy("Let the job read it from the platform's secret store."))
		}
	}
}

// RefuseSecrets is the error for an application that names credentials, on a
// platform that has no store from which to hand them to a job.
func (t Task) RefuseSecrets(app *spark.Application) error {
	if len(app.Secrets) == 0 {
		return nil
	}
	return t.Refuse("cannot put the credential "+app.Secrets[0].Key+" into a job's environment without showing it in the job's description",
		"Let the job read it from the cloud's secret store, or convert to kubernetes, databricks or local.")
}
