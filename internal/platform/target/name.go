package target

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Words returns the runs of ASCII letters and digits in text, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}

// Slug returns at most limit bytes of text that any platform takes as a name:
// lower-case letters and digits, a letter first, with separator between words.
func Slug(text, separator string, limit int) string {
	words := Words(text)
	if len(words) == 0 || words[0][0] <= '9' {
		words = append([]string{"spark"}, words...)
	}
	slug := strings.Join(words, separator)
	return strings.TrimRight(slug[:min(len(slug), limit)], separator)
}

// ClusterSlug returns the [Slug] of a cluster's name, as far as that is known.
func ClusterSlug(c spark.Cluster, separator string, limit int) string {
	if c.Name == nil {
		return Slug("", separator, limit)
	}
	return Slug(Head(c.Name), separator, limit)
}

// TokenLength is the number of hexadecimal digits in a [ClusterToken].
const TokenLength = 10

var (
	dagID = model.DAGID()
	runID = airflow.Jinja("run_id")
)

// ClusterToken returns digits that tell a cluster from all others within scope:
// for a shared cluster they follow from its name, and otherwise from the run.
// Every task computes them anew, so the delete task knows the cluster even if
// the create task failed halfway, and a retry finds what the first try made.
func ClusterToken(c spark.Cluster, scope ...dag.Value) dag.Value {
	identity := []dag.Value{dagID, dag.String("/" + c.ID + "/"), runID}
	if c.Shared && c.Name != nil {
		identity = []dag.Value{c.Name}
	} else if c.Shared {
		identity = identity[:2]
	}
	return model.Digest(dag.Join(append(identity, scope...)...), TokenLength)
}
