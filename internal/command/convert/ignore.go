package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

const ignoreFile = ".airflowignore"

// An ignoreRule is a line of an .airflowignore file.
type ignoreRule struct {
	pattern     *regexp.Regexp // for a path within the DAG folder
	negated     bool
	foldersOnly bool
}

// ignoreRules says what Airflow leaves alone at one place in a DAG folder.
type ignoreRules struct {
	rules   []ignoreRule // outermost first
	ignored bool         // this place, or a folder that holds it
}

// at returns the rules for an entry of the folder. The last rule that matches decides.
func (r ignoreRules) at(entry string, isDir bool) ignoreRules {
	for _, rule := range slices.Backward(r.rules) {
		if (isDir || !rule.foldersOnly) && rule.pattern.MatchString(entry) {
			r.ignored = r.ignored || !rule.negated
			break
		}
	}
	return r
}

// An ignorer follows .airflowignore files down a DAG folder.
//
// Their syntax is a setting of Airflow, regexp by default in 2 and glob in 3. So
// the patterns decide, and where they fit both, the version that will read them.
type ignorer struct {
	ignoreRules
	inAirflow2 ignoreRules // the same, had that version been the one
}

func (ig ignorer) at(entry string, isDir bool) ignorer {
	return ignorer{ig.ignoreRules.at(entry, isDir), ig.inAirflow2.at(entry, isDir)}
}

// enter adds the rules of dir's own file, as a major version of Airflow will read them.
func (ig ignorer) enter(in *folder, dir string, major int) (_ ignorer, problems dag.Diagnostics) {
	data, err := in.root.ReadFile(path.Join(dir, ignoreFile))
	if err != nil || ig.ignored {
		return ig, nil // if the file exists, carrying it along reports the error
	}
	text, _ := textfile.Decode(data)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		pattern, _, _ := strings.Cut(line, "#")
		lines[i] = strings.TrimSpace(pattern)
	}
	pos := dag.Pos{File: in.display(path.Join(dir, ignoreFile))}
	asRegexp := slices.ContainsFunc(lines, looksLikeRegexp)
	asRegexpIn2 := asRegexp || !slices.ContainsFunc(lines, looksLikeGlob)
	if major == 2 {
		asRegexp = asRegexpIn2
	}
	if asRegexp != (major == 2) {
		syntax := "glob"
		if asRegexp {
			syntax = "regexp"
		}
		problems = append(problems, dag.Warningf(pos, "ignore-syntax", "these are %s patterns, which Airflow %d does not expect by default", syntax, major).
			WithRemedy("Set [core] dag_ignore_file_syntax = %s there, or rewrite them.", syntax))
	}
	ig.rules, ig.inAirflow2.rules = slices.Clip(ig.rules), slices.Clip(ig.inAirflow2.rules)
	for i, line := range lines {
		if line == "" {
			continue
		}
		if rule, err := parseIgnoreRule(dir, line, asRegexpIn2); err == nil {
			ig.inAirflow2.rules = append(ig.inAirflow2.rules, rule)
		}
		rule, err := parseIgnoreRule(dir, line, asRegexp)
		if err != nil {
			pos.Line, pos.Column = i+1, 1
			problems = append(problems, dag.Warningf(pos, "ignore-syntax", "this pattern is not understood, so it ignores nothing").
				WithRemedy("Write it without look-ahead or back-references, and close its brackets."))
			continue
		}
		ig.rules = append(ig.rules, rule)
	}
	return ig, problems
}

func looksLikeRegexp(pattern string) bool {
	return !looksLikeGlob(pattern) && (strings.ContainsAny(pattern, `$(|\+`) || strings.HasPrefix(pattern, "^") ||
		strings.Contains(strings.TrimSuffix(pattern, ".*"), ".*") || strings.HasSuffix(pattern, "_.*") || strings.HasSuffix(pattern, "/.*"))
}

// looksLikeGlob reports whether a pattern makes no sense as a regular expression.
func looksLikeGlob(pattern string) bool {
	return strings.HasPrefix(pattern, "*") || strings.HasPrefix(pattern, "!") ||
		strings.Contains(pattern, "**") || strings.Contains(pattern, "/*") || strings.Contains(pattern, "_*")
}

// parseIgnoreRule compiles a line of the file in dir. Airflow searches the whole
// path for a regular expression, wherever the file lies. A glob is as in .gitignore.
func parseIgnoreRule(dir, line string, asRegexp bool) (rule ignoreRule, err error) {
	if !asRegexp {
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		start, end := "(^|/)", "$"
		if strings.Contains(line, "/") {
			start = "^" + regexp.QuoteMeta(strings.TrimPrefix(dir+"/", "./"))
			end = "(/|$)"
			line = strings.TrimPrefix(line, "/")
		}
		line = start + strings.NewReplacer(
			`/\*\*/`, `/(.*/)?`, `\*\*/`, `(.*/)?`, `/\*\*`, `/.+`, `\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`,
		).Replace(regexp.QuoteMeta(line)) + end
	}
	rule.pattern, err = regexp.Compile(line)
	return rule, err
}
