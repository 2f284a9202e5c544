package target

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/message/secret/inline"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// isDatabricksSecret reports whether text is a reference that Databricks resolves.
func isDatabricksSecret(text string) bool {
	return strings.HasPrefix(text, "{{secrets/") && strings.HasSuffix(text, "}}")
}

// secretCalled words a secret for a message. Its name is a key's, or else a description.
func secretCalled(name string) string {
	if strings.Contains(name, " ") {
		return name
	}
	return "the value of " + name
}

// validateSecrets returns an error for each credential that a setting spells out.
func validateSecrets(key string, setting dag.Value) (problems []error) {
	for name := range inline.Secrets(setting) {
		problems = append(problems, invalid(key, "spells out "+secretCalled(name)+", which would stand in the DAG's file").
			WithRemedy(`Write "{{ conn.ID.password }}" or "{{ var.value.NAME }}" in its place.`))
	}
	return problems
}

// warnOfSecrets warns of each credential that the source's task spells out, and
// that is carried over into the written arguments.
func (t Task) warnOfSecrets(written dag.Dict) {
	for name, value := range inline.Secrets(dag.Replace(t.Node.Attrs, withoutReferences)) {
		// Quoting may have changed the value, or a platform the name.
		all := written.String()
		isCarried := strings.Contains(all, name) || strings.Contains(all, value)
		if isCarried && t.first("secret "+name) {
			t.Report(dag.Warningf(t.Node.Pos, "platform-secret", "the source spells out %s in task %q, so the result does too", secretCalled(name), t.Node.ID).
				WithRemedy("Write {{ conn.ID.password }} or {{ var.value.NAME }} in its place."))
		}
	}
}

// withoutReferences leaves out [spark.Application.Secrets], which only names credentials.
func withoutReferences(v dag.Value) dag.Value {
	if fields, ok := v.(dag.Dict); ok && fields.Get("Secrets") != nil {
		return fields.Without("Secrets")
	}
	return nil
}

// WarnOfPasswords warns if env holds a connection's password, which becomes
// part of the job's description on the platform.
func (t Task) WarnOfPasswords(env dag.Dict) {
	for _, e := range env {
		if _, field, ok := templating.Connection(e.Value); ok && field == "password" {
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
