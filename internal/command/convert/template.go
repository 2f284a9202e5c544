package convert

import (
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/transform"
)

// A Template is what --to and --config name, ready to apply.
type Template struct {
	Rules *templates.RuleFile // nil for a built-in template

	template transform.Template
	title    string   // a chain's own Name is that of its last stage
	files    []string // those that it was read from

	// As in writer.Options.
	replaces   func(class string) bool
	isUniform  bool
	particular string
}

// TemplateOptions adjusts [LoadTemplate].
type TemplateOptions struct {
	Partial bool
	From    []string // the sources, if not the default ones
	// The limits, where 0 is the default.
	FileSize    int // of the rule file and of the configuration
	SearchSteps int // for each pattern of a rule file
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
	t := &Template{}
	if IsRuleFile(to) {
		data, err := t.read(to, o.FileSize)
		if err != nil {
			return nil, err
		}
		var patterns []match.Option
		if o.SearchSteps > 0 {
			patterns = append(patterns, match.StepLimit(int64(o.SearchSteps)))
		}
		if t.Rules, err = templates.ParseRules(to, data, patterns...); err != nil {
			return nil, err
		}
		to = t.Rules.Extends
	}
	builtin, err := templates.Lookup(to)
	if err != nil {
		return nil, err
	}
	options := templates.Options{ConfigPath: configPath, Partial: o.Partial, From: o.From}
	if configPath != "" {
		if options.Config, err = t.read(configPath, o.FileSize); err != nil {
			return nil, err
		}
	}
	build := builtin.New
	t.title = builtin.Name
	if t.Rules != nil {
		t.title, build = t.Rules.Name, t.Rules.New
	}
	if t.template, err = build(options); err != nil {
		return nil, err
	}
	if builtin.Name != templates.Identity {
		sources, _ := passes.From(passes.Config{}, o.From, builtin.Name) // building the template has checked them
		t.replaces = func(class string) bool {
			return slices.ContainsFunc(sources, func(s passes.Source) bool { return s.Owns(class) })
		}
	}
	return t, t.noteParticular(options)
}

// noteParticular finds what the template may treat otherwise than its like. A rule or
// a glob may single out anything; a setting only what its key names.
func (t *Template) noteParticular(options templates.Options) error {
	config, err := yamlfile.Parse(options.ConfigPath, options.Config)
	t.isUniform = t.Rules == nil && len(config.Get("keep").Items()) == 0
	var keys []string
	for _, setting := range []yamlfile.Node{config.Get("storage"), config.Get("clusters"), config.Get("emr").Get("connections")} {
		for _, entry := range setting.Entries() {
			keys = append(keys, entry.Key)
		}
	}
	t.particular = strings.Join(keys, " ")
	return err
}

// Transform returns the template as the engine takes it.
func (t *Template) Transform() transform.Template { return t.template }

func (t *Template) read(path string, limit int) ([]byte, error) {
	t.files = append(t.files, path)
	return ReadSettings(path, limit)
}

// ReadSettings returns the content of a configuration or a rule file, which may be a pipe.
// A limit of 0 is the default.
func ReadSettings(path string, limit int) ([]byte, error) {
	limit = cmp.Or(limit, defaultFileSize)
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, min(int64(limit), math.MaxInt64-1)+1))
	if err != nil {
		return nil, unreadable(path, err)
	}
	if len(data) > limit {
		return nil, tooLarge(path, limit)
	}
	return data, nil
}
