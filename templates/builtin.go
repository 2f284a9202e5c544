// Package templates has dagmorph's built-in templates by name, configured from
// YAML, and makes templates from rule files.
//
// A platform's template has two halves: package emr converts EMR tasks to the
// neutral tasks of package spark, and the platform's package lowers those to
// its own operators. To configure one from Go rather than from YAML, chain the
// two yourself:
//
//	emr.Template(emr.Config{}).Then(dataproc.Template(config))
package templates

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/transform"
)

// Identity names the template that changes no task.
const Identity = "identity"

// A Builtin is a template that comes with dagmorph.
type Builtin struct {
	Name    string
	Summary string // one line
	// Sample is a configuration in which every key is shown and commented out.
	Sample string

	build func(config yamlfile.Node, o Options) (transform.Template, error)
}

// Options configures a [Builtin]. The zero value is ready for use.
type Options struct {
	Config     []byte // YAML, as in [Builtin.Sample]
	ConfigPath string // its name in messages
	// Partial turns work that cannot be converted into a task that fails with
	// the reason, where otherwise the whole graph is refused.
	Partial bool
	// From names the sources whose tasks a platform's template converts, such as
	// "emr-serverless". By default those are all kinds of EMR.
	From []string
}

// All returns the built-in templates.
func All() []Builtin {
	return append(platforms(), Builtin{
		Name:    Identity,
		Summary: "The same tasks, written for the chosen version of Airflow",
		Sample:  sampleHead(Identity) + dagSample,
		build: func(config yamlfile.Node, o Options) (transform.Template, error) {
			if len(o.From) > 0 {
				return transform.Template{}, dag.Errorf(dag.Pos{}, "unknown-source", "the template %s converts no platform's tasks, so it takes no sources", Identity).
					WithRemedy("Leave --from out, or convert to a platform.")
			}
			var c struct {
				DAG dagConfig `yaml:"dag"`
			}
			err := config.Decode(&c)
			return c.DAG.apply(transform.Template{Name: Identity, Settings: airflow.Settings(), Validate: leftover.Tasks}), err
		},
	})
}

// Lookup returns the built-in template with the given name. Its error is a
// [dag.Diagnostic] that suggests another.
func Lookup(name string) (Builtin, error) {
	var names []string
	for _, b := range All() {
		if strings.EqualFold(b.Name, name) {
			return b, nil
		}
		names = append(names, b.Name)
	}
	return Builtin{}, dag.Errorf(dag.Pos{}, "unknown-template", "there is no built-in template %q", name).
		WithRemedy("%s", suggest.Remedy(name, names))
}

// New returns the configured template. Its error is a [dag.Diagnostics] that
// locates each mistake in the configuration.
func (b Builtin) New(options Options) (transform.Template, error) {
	config, err := yamlfile.Parse(options.ConfigPath, options.Config)
	if err != nil {
		return transform.Template{}, err
	}
	t, err := b.build(config, options)
	if err != nil {
		return transform.Template{}, err
	}
	return t, nil
}

func sampleHead(name string) string {
	return "# Use with: dagmorph convert PATH --to " + name + " --config THIS_FILE\n" +
		"# Every key is optional. Remove the \"# \" before those that you need.\n"
}
