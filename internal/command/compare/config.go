package compare

import (
	"cmp"
	"errors"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/templates/emr"
)

// A config is what a conversion's configuration tells a comparison.
type config struct {
	Storage   map[string]string
	SparkConf map[string]string
	EMR       emr.Config
	ID        string
	IDs       map[string]string
}

// loadConfig reads a file, unless the path is "". The file does not say for which
// template it is, so it must suit any one.
func loadConfig(path string, limit int) (c config, _ error) {
	if path == "" {
		return c, nil
	}
	data, err := convert.ReadSettings(path, limit)
	if err != nil {
		return c, err
	}
	var fewest dag.Diagnostics
	for i, builtin := range templates.All() {
		_, err := builtin.New(templates.Options{Config: data, ConfigPath: path})
		if mistakes := dag.DiagnosticsOf(err); i == 0 || len(mistakes) < len(fewest) {
			fewest = mistakes
		}
	}
	if len(fewest) > 0 {
		return c, fewest
	}
	root, err := yamlfile.Parse(path, data)
	return c, errors.Join(err,
		root.Get("storage").Decode(&c.Storage),
		root.Get("spark_conf").Decode(&c.SparkConf),
		root.Get("emr").Decode(&c.EMR),
		root.Get("dag").Get("id").Decode(&c.ID),
		root.Get("dag").Get("ids").Decode(&c.IDs))
}

// newID returns the id that a DAG of the old side should have on the new.
func (c config) newID(id string) string {
	return strings.ReplaceAll(cmp.Or(c.IDs[id], c.ID, id), "${id}", id)
}
