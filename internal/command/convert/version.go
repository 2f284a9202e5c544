package convert

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/message/caption"
)

// This file settles the version of Airflow that each source was written for.

const guessCode = "guessed-version"

// maxWaiting bounds the bytes of the sources whose trees are kept while they wait for the signs of the others.
const maxWaiting = 2 << 20

// findSigns looks through a source for what tells its version, unless the user has.
func (c *conversion) findSigns(ctx context.Context, s *source) {
	if c.Reading.SourceAirflow != 0 || !s.mayBeDAGFile() {
		return
	}
	// What keeps a file from being read or parsed is reported when it is converted.
	file, err := s.file(c.fileSize())
	if err != nil || !strings.Contains(file.Content(), "airflow") {
		return
	}
	tree, err := file.Parse(ctx, syntax.Limits{})
	if err != nil {
		return
	}
	s.signs = era.Of(tree, s.pos().File)
	if !s.signs.Settled() && c.waiting.Add(s.size()) <= maxWaiting {
		s.tree = tree
	}
}

// sumSigns gathers the signs of all the sources, once they are found.
func (c *conversion) sumSigns() {
	for _, f := range c.files {
		c.signs.Add(f.source.signs)
	}
}

// hasOwnVersion reports whether the version of a source is known before sumSigns.
func (c *conversion) hasOwnVersion(s *source) bool {
	return c.Reading.SourceAirflow != 0 || s.signs.Settled()
}

// sourceAirflow returns the version that the user or all the sources give a file, or 0 if they leave it open.
func (c *conversion) sourceAirflow(f *File) int {
	switch own := f.source.signs; {
	case c.Reading.SourceAirflow != 0:
		return c.Reading.SourceAirflow
	case own.Settled():
		return own.For(own)
	default:
		return c.signs.For(own)
	}
}

// noteVersion records the version for which a file was read, and warns if that is a guess that matters.
// A file that is read before sumSigns has proved its version, so there is no doubt of it.
func (c *conversion) noteVersion(f *File, read *dagfile.File) {
	f.sourceAirflow, f.versionProved = read.SourceAirflow, read.VersionDoubt == ""
	i := slices.IndexFunc(read.DAGs, dependsOnVersion)
	if read.VersionDoubt == "" || i < 0 {
		return
	}
	doubt := read.VersionDoubt
	if c.signs.Conflict() {
		doubt = c.signs.Decide().Reason
	}
	f.report(dag.Warningf(read.DAGs[i].Header().Pos, guessCode,
		"the source is taken to be for Airflow %s, which decides its catch-up and the day that ds names; that is a guess: %s", era.Name(read.SourceAirflow), doubt).
		WithRemedy("Say which it runs on, with --source-airflow 1.10, 2 or 3."))
}

// dependsOnVersion reports whether a DAG has other runs in Airflow 3 than before.
func dependsOnVersion(g *dag.Graph) bool {
	settings := g.Header().Attrs
	switch schedule := settings.Get("schedule").(type) {
	case dag.Null, dag.List:
		return false
	case dag.String:
		return schedule != "@once" && schedule != "@continuous"
	case dag.Call:
		name := schedule.Func.Name
		if strings.HasSuffix(name, "Timetable") {
			return settings.Get("catchup") == nil
		}
		return !strings.HasPrefix(name, "Asset") || name == "AssetOrTimeSchedule"
	}
	return true
}

// versionSummary says which versions the DAG files were taken to be for, and why; or "" if there is none.
func (c *conversion) versionSummary() string {
	files := map[int]int{}
	for _, f := range c.files {
		files[f.sourceAirflow]++
	}
	delete(files, 0)
	var parts []string
	for major := 1; major <= 3; major++ {
		if n := files[major]; n > 0 && len(files) == 1 {
			parts = append(parts, era.Name(major))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%s for %s", era.Name(major), caption.Count(n, "file")))
		}
	}
	why := "from the signs in each file"
	switch d := c.signs.Decide(); {
	case parts == nil:
		return ""
	case c.Reading.SourceAirflow != 0:
		why = "as --source-airflow says"
	case d.Proved:
		why = "shown by " + d.Reason
	case !c.signs.Conflict() && !slices.ContainsFunc(c.files, func(f *File) bool { return f.versionProved }):
		why = "a guess"
	}
	return fmt.Sprintf("source Airflow: %s (%s)", strings.Join(parts, ", "), why)
}

// checkUncopied warns of a module that an output imports, that the command does not write, and
// that the target's Airflow cannot take as it is.
func (c *conversion) checkUncopied(ctx context.Context) {
	written := map[string]bool{}
	for _, f := range c.files {
		written[f.source.pos().File] = true
	}
	for _, f := range c.files {
		for _, needed := range f.supporting {
			name := f.source.folder.display(needed)
			if written[name] || !strings.HasSuffix(needed, ".py") || !f.needs(needed) {
				continue
			}
			data, err := f.source.folder.readFile(needed)
			if err != nil {
				f.report(unreadable(name, err))
				continue
			}
			adapted, found, err := migrate.ModuleFrom(ctx, name, data, f.sourceAirflow, c.Airflow)
			f.report(found...)
			if err == nil && !bytes.Equal(adapted, data) {
				f.report(dag.Warningf(dag.Pos{File: name}, "module-not-upgraded", "the output imports this module, which needs changes for Airflow %d and is not among the files converted", c.Airflow).
					WithRemedy("Convert the folder that holds it, and deploy that too."))
			}
		}
	}
}

// readFile reads a file that a reading has opened: within the folder, or its plugins.
func (f *folder) readFile(path string) ([]byte, error) {
	if within, ok := strings.CutPrefix(path, "../plugins/"); ok && f.plugins != nil {
		return f.plugins.ReadFile(within)
	}
	return f.files.ReadFile(path)
}
