package templates

import (
	"cmp"
	"context"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/internal/rulefile"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

// A RuleFile is a template written in YAML, as docs/rule-files.md describes.
// [ParseRules] makes one.
type RuleFile struct {
	Name    string
	Extends string // the built-in template that runs on what the rules leave

	file *rulefile.File
}

// ParseRules reads a rule file. Its error is a [dag.Diagnostics] that gives the
// line and column of each mistake in the file called path. Any options, such as
// [match.StepLimit], apply to the pattern of each rule.
func ParseRules(path string, data []byte, patterns ...match.Option) (*RuleFile, error) {
	var names []string
	for _, b := range All() {
		names = append(names, b.Name)
	}
	f, err := rulefile.Parse(path, data, names, patterns...)
	if err != nil {
		return nil, err
	}
	return &RuleFile{Name: f.Name, Extends: cmp.Or(f.Extends, Identity), file: f}, nil
}

// New returns the file's rules followed by the template that it extends, which
// options configures.
func (f *RuleFile) New(options Options) (transform.Template, error) {
	builtin, err := Lookup(f.Extends)
	if err != nil {
		return transform.Template{}, err
	}
	base, err := builtin.New(options)
	if err != nil {
		return transform.Template{}, err
	}
	next, err := f.platform(options)
	if err != nil {
		return transform.Template{}, err
	}
	return f.file.Template(next).Then(base), nil
}

// platform returns what the rules must know of the template that they extend.
func (f *RuleFile) platform(options Options) (p rulefile.Platform, _ error) {
	if f.Extends == Identity {
		return p, nil
	}
	sources, err := passes.From(passes.Config{}, options.From, f.Extends)
	if err != nil {
		return p, err
	}
	for _, s := range sources {
		p.Sources = append(p.Sources, s.Name)
	}
	config, err := yamlfile.Parse(options.ConfigPath, options.Config)
	if err != nil {
		return p, err
	}
	err = config.Get("keep").Decode(&p.Keep)
	return p, err
}

// Unused returns a note for each rule that has matched no task so far, in any graph
// to which a template from [RuleFile.New] was applied.
func (f *RuleFile) Unused() dag.Diagnostics { return f.file.Unused() }

// Ambiguous returns a warning at each function or class of the user's that a rule has
// matched, in those graphs, by a name by which it has matched another too.
func (f *RuleFile) Ambiguous() dag.Diagnostics { return f.file.Ambiguous() }

// Explain says, for a person, why each rule does or does not match the task with
// the given id. If a rule cannot be applied, it returns what it has so far with
// the error.
func (f *RuleFile) Explain(ctx context.Context, g *dag.Graph, id string) (string, error) {
	return f.file.Explain(ctx, g, id)
}
