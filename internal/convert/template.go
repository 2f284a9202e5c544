package convert

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/yamlfile"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// A Template is what --to and --config name, ready to apply.
type Template struct {
	transform.Template
	// Title names it to the user. A chain's own Name is that of its last stage.
	Title string

	leavesEMR bool            // it ends in a platform's template
	stays     map[string]bool // whether each S3 prefix of the configuration is kept, by its text after the scheme
	files     []string        // those that it was read from
}

// TemplateOptions adjusts [LoadTemplate].
type TemplateOptions struct {
	Partial     bool
	SearchSteps int // for each pattern of a rule file; 0 is the default
}

// IsRuleFile reports whether the value of --to is a path rather than a name.
func IsRuleFile(to string) bool {
	if _, err := templates.Lookup(to); err == nil {
		return false
	}
	info, err := os.Stat(to)
	return err == nil && !info.IsDir() || strings.ContainsAny(to, "./"+string(filepath.Separator))
}

// LoadTemplate returns the built-in template or the rule file that to names,
// configured by the file at configPath, which may be "".
func LoadTemplate(to, configPath string, o TemplateOptions) (*Template, error) {
	t := &Template{Title: to}
	var rules *templates.RuleFile
	if IsRuleFile(to) {
		data, err := t.read(to)
		if err == nil {
			rules, err = templates.ParseRules(to, data)
		}
		if err != nil {
			return nil, err
		}
		t.Title, to = cmp.Or(rules.Name, filepath.Base(to)), cmp.Or(rules.Extends, templates.Identity)
	}
	builtin, err := templates.Lookup(to)
	if err != nil {
		return nil, err
	}
	options := templates.Options{ConfigPath: configPath, Partial: o.Partial}
	if configPath != "" {
		if options.Config, err = t.read(configPath); err != nil {
			return nil, err
		}
	}
	build := builtin.New
	if rules != nil {
		build = rules.New
	}
	if t.Template, err = build(options); err != nil {
		return nil, err
	}
	t.leavesEMR, t.stays = to != templates.Identity, map[string]bool{}
	config, err := yamlfile.Parse(configPath, options.Config)
	for _, e := range config.Get("storage").Entries() {
		if start, end := s3Scheme(e.Key); start == 0 {
			t.stays[strings.TrimSuffix(e.Key[end:], "/")] = strings.EqualFold(e.Value.Text(), spark.Keep)
		}
	}
	return t, err
}

func (t *Template) read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	t.files = append(t.files, path)
	return data, nil
}

func unreadable(path string, err error) dag.Diagnostic {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return dag.Errorf(dag.Pos{File: path}, "unreadable", "cannot read it: %v", err).
		WithRemedy("Check the path and its permissions.")
}
