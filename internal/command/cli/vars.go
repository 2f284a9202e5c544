package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

// Such a file is full of secrets, so no error here quotes any of it.

// loadVars adds the values in a file of --vars to the options.
func loadVars(path string, options *reader.Options) error {
	text, err := readVars(path, options.Limits.FileSize)
	if err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(path), ".json") || strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseExport(path, text, options.Variables)
	}
	return parseEnvironment(path, text, options.Environment)
}

func readVars(path string, limit int) (string, error) {
	if limit == 0 {
		limit = 64 << 20
	}
	unreadable := func(err error) error {
		if cause, ok := errors.AsType[*os.PathError](err); ok {
			err = cause.Err
		}
		return dag.Errorf(dag.Pos{File: path}, "unreadable", "cannot read it: %v", err).WithRemedy("Check the path that --vars gives.")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return "", unreadable(err)
	}
	if len(data) > limit {
		return "", dag.Errorf(dag.Pos{File: path}, "limit", "the file is larger than the limit of %d bytes", limit).WithRemedy("Raise it with --limit file-size=N.")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", unreadable(err)
	}
	return text, nil
}

// parseExport adds the Variables in what `airflow variables export` wrote.
func parseExport(path, text string, variables map[string]string) error {
	var export map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &export); err != nil {
		pos := dag.Pos{File: path}
		if invalid, ok := errors.AsType[*json.SyntaxError](err); ok {
			pos.Line = 1 + strings.Count(text[:max(invalid.Offset-1, 0)], "\n")
		}
		return dag.Errorf(pos, "invalid-vars", "this is not a JSON object of Variables").WithRemedy("Give --vars the file that `airflow variables export` writes.")
	}
	for name, raw := range export {
		variables[name] = exportedText(raw)
	}
	return nil
}

// exportedText returns the text of a Variable. The export holds it parsed if it is
// JSON, and beside its description if it has one.
func exportedText(raw json.RawMessage) string {
	var described map[string]json.RawMessage
	if json.Unmarshal(raw, &described) == nil && len(described) == 2 && described["value"] != nil && described["description"] != nil {
		raw = described["value"]
	}
	var text string
	if raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	json.Compact(&compact, raw) // it has been parsed before
	return compact.String()
}

// parseEnvironment adds the variables in a .env file.
func parseEnvironment(path, text string, environment map[string]string) error {
	values, err := godotenv.Unmarshal(text + "\n")
	if _, unnamed := values[""]; err == nil && !unnamed {
		maps.Copy(environment, values)
		return checkReferences(path, text)
	}
	pos := dag.Pos{File: path}
	for i, line := range strings.Split(text, "\n") {
		if _, err := godotenv.Unmarshal(line + "\n"); err != nil {
			pos.Line = i + 1
			break
		}
	}
	return dag.Errorf(pos, "invalid-vars", "this is not a line of the form NAME=VALUE").WithRemedy("Give --vars a .env file, or the JSON that `airflow variables export` writes.")
}

var (
	// assignment matches a line of a .env file, up to a comment or a single quote.
	assignment = regexp.MustCompile(`^\s*(?:export\s+)?([\w.]+)\s*[=:]([^'#]*)`)
	reference  = regexp.MustCompile(`\\?\$\{([^}]*)\}`)
)

// checkReferences refuses a ${...} that is not the name of an earlier line. What it
// stands for depends on the shell that reads the file.
func checkReferences(path, text string) error {
	defined := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		parts := assignment.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		for _, found := range reference.FindAllStringSubmatch(parts[2], -1) {
			if escaped := found[0][0] != '$'; !escaped && !defined[found[1]] {
				return dag.Errorf(dag.Pos{File: path, Line: i + 1}, "invalid-vars", "the value of %s has a ${...} that is not just the name of an earlier line", parts[1]).
					WithRemedy("Write the value out, put it in single quotes if it is meant as it stands, or remove the line.")
			}
		}
		defined[parts[1]] = true
	}
	return nil
}
