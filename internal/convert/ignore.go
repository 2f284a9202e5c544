package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/textfile"
)

const ignoreFile = ".airflowignore"

// An ignoreRule is a line of an .airflowignore file.
type ignoreRule struct {
	dir     string // the folder of that file
	pattern *regexp.Regexp
	negated bool
}

// ignoreRules holds the rules that apply in one folder, outermost first.
type ignoreRules []ignoreRule

// ignore reports whether Airflow leaves a file alone: whether the last rule
// that matches it, or one of its folders, says so.
func (rules ignoreRules) ignore(file string) bool {
	for end := range len(file) + 1 {
		if end < len(file) && file[end] != '/' {
			continue
		}
		for _, rule := range slices.Backward(rules) {
			within, below := strings.CutPrefix(file[:min(end+1, len(file))], rule.dir)
			if below && within != "" && rule.pattern.MatchString(within) {
				if !rule.negated {
					return true
				}
				break
			}
		}
	}
	return false
}

// extend returns the rules with those of dir's own file. Which syntax that has
// is a setting of Airflow, regexp by default in 2 and glob in 3. So the patterns
// decide, and where they fit both, the version that will read them.
func (rules ignoreRules) extend(in *folder, dir string, airflow int) (_ ignoreRules, problems dag.Diagnostics) {
	data, err := in.root.ReadFile(path.Join(dir, ignoreFile))
	if err != nil {
		return rules, nil // if it exists, carrying it along reports the error
	}
	text, _ := textfile.Decode(data)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		pattern, _, _ := strings.Cut(line, "#")
		lines[i] = strings.TrimSpace(pattern)
	}
	pos := dag.Pos{File: in.display(path.Join(dir, ignoreFile))}
	asRegexp := slices.ContainsFunc(lines, looksLikeRegexp) || airflow == 2 && !slices.ContainsFunc(lines, looksLikeGlob)
	if asRegexp != (airflow == 2) {
		syntax := map[bool]string{true: "regexp", false: "glob"}[asRegexp]
		problems = append(problems, dag.Warningf(pos, "ignore-syntax", "these are %s patterns, which Airflow %d does not expect by default", syntax, airflow).
			WithRemedy("Set [core] dag_ignore_file_syntax = %s there, or rewrite them.", syntax))
	}
	rules = slices.Clip(rules)
	for i, line := range lines {
		if line == "" {
			continue
		}
		rule := ignoreRule{dir: strings.TrimPrefix(dir+"/", "./")}
		if !asRegexp {
			line, rule.negated = strings.CutPrefix(line, "!")
			line = globToRegexp(line)
		} else if body, anchored := strings.CutSuffix(line, "$"); anchored {
			line = body + "/?$" // a folder is matched with its final slash
		}
		if rule.pattern, err = regexp.Compile(line); err != nil {
			pos.Line = i + 1
			problems = append(problems, dag.Warningf(pos, "ignore-syntax", "this pattern is not understood, so it ignores nothing").
				WithRemedy("Write it without look-ahead or back-references, and close its brackets."))
			continue
		}
		rules = append(rules, rule)
	}
	return rules, problems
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

// globToRegexp translates a pattern of .gitignore's kind.
func globToRegexp(glob string) string {
	glob, foldersOnly := strings.CutSuffix(glob, "/")
	start, end := "(^|/)", "/?$"
	if strings.Contains(glob, "/") {
		start, glob = "^", strings.TrimPrefix(glob, "/")
	}
	if foldersOnly {
		end = "/$"
	}
	return start + strings.NewReplacer(
		`\*\*/`, `(.*/)?`, `/\*\*`, `/.+`, `/\*`+"\n", `/[^/]+`, `\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`, "\n", "",
	).Replace(regexp.QuoteMeta(glob)+"\n") + end
}
