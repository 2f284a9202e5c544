// Package compare is the work behind `dagmorph compare`: it tells whether two DAG
// files or folders run the same work in the same way, whoever wrote the second.
//
// It goes in four stages:
//
//	lift   each DAG becomes a [workflow]: its jobs and its other tasks, each a list of facets
//	pair   the work of the two sides is paired by those facets, and not by id
//	facets each pair, and the settings of the two DAGs, are compared facet by facet
//	play   both run in the model of package sim, with each piece of work late, failing or skipped
//
// Any pairing under which nothing differs shows that the two are the same. So a wrong
// guess in pairing can give a false difference, and never a false pass.
package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/command/convert"
)

// Options describes a comparison.
type Options struct {
	Old, New string // files or folders
	// OldDAGFolder and NewDAGFolder hold their imports and data files. One that is "" is worked out.
	OldDAGFolder, NewDAGFolder string
	Config                     string // the path of a conversion's configuration, or ""
	// Reading holds for both sides. Its SourceAirflow holds for those files of New that prove no other.
	Reading    reader.Options
	NewAirflow int // the version that New is written for, or 0
}

// A both holds something of the old side, and its counterpart of the new.
type both[T any] [2]T

// The sides, as indexes of a [both].
const (
	before = iota
	after
)

var sideNames = both[string]{"OLD", "NEW"}

// Run compares the two sides. What cannot be read is in the report; the error is for
// what stops the whole.
func Run(ctx context.Context, o Options) (*Report, error) {
	config, err := loadConfig(o.Config, o.Reading.Limits.FileSize)
	if err != nil {
		return nil, err
	}
	old, err := convert.ReadAll(ctx, o.side(o.Old, o.OldDAGFolder, o.Reading.SourceAirflow), 0)
	if err != nil {
		return nil, err
	}
	defer old.Close()
	unproved := o.Reading.SourceAirflow
	if unproved == 0 && slices.ContainsFunc(old.Files, func(f convert.DAGFile) bool { return f.Source.Era == 3 }) {
		unproved = 3 // nobody migrates to an older Airflow without saying so
	}
	migrated, err := convert.ReadAll(ctx, o.side(o.New, o.NewDAGFolder, o.NewAirflow), unproved)
	if err != nil {
		return nil, err
	}
	defer migrated.Close()

	c := &comparison{config: config, Report: newReport(o.Reading), storage: newStorage(config.Storage)}
	c.compare(ctx, both[[]*workflow]{c.lift(ctx, before, o.Old, old), c.lift(ctx, after, o.New, migrated)})
	c.finish()
	return c.Report, ctx.Err()
}

func (o Options) side(path, dagFolder string, major int) convert.Options {
	side := convert.Options{Paths: []string{path}, DAGFolder: dagFolder, Reading: o.Reading}
	side.Reading.SourceAirflow = major
	return side
}

// A comparison is one call of Run.
type comparison struct {
	*Report
	config  config
	storage *storage
	// hasUnread says that a side has files that cannot be read, in which a DAG may be.
	hasUnread both[bool]
}

// lift returns the DAGs of one side, and reports what cannot be read there.
func (c *comparison) lift(ctx context.Context, side int, path string, r *convert.Repository) (workflows []*workflow) {
	for _, d := range r.Unread {
		c.Findings = append(c.Findings, unread(side, d))
		c.hasUnread[side] = true
	}
	if len(r.Files) == 0 && len(r.Unread) == 0 {
		c.Findings = append(c.Findings, unread(side, dag.Errorf(dag.Pos{File: path}, "no-dag", "%s makes no DAG", sideNames[side]).
			WithRemedy("Name a DAG file, or the folder of your DAG files.")))
	}
	ids := map[string]dag.Pos{}
	folders := map[string]*dataFolder{}
	for _, read := range r.Files {
		if folders[read.Project.Dir] == nil {
			folders[read.Project.Dir] = &dataFolder{FS: read.Project.FS}
		}
		f := newFile(read, folders[read.Project.Dir])
		c.noteVersion(side, f.Source.Era)
		for _, g := range f.DAGs {
			h := g.Header()
			if first, taken := ids[h.Name]; taken {
				c.Findings = append(c.Findings, unread(side, dag.Errorf(h.Pos, "duplicate-dag", "%v makes a DAG %q too, and Airflow keeps only one of the two", first, h.Name).
					WithRemedy("Rename one, or list its file in .airflowignore.")))
				continue
			}
			ids[h.Name] = h.Pos
			workflows = append(workflows, lift(ctx, side, f, g, c.config))
		}
	}
	return workflows
}

func (c *comparison) compare(ctx context.Context, sides both[[]*workflow]) {
	var platforms both[[]string]
	for side, workflows := range sides {
		for _, w := range workflows {
			platforms[side] = append(platforms[side], w.platforms()...)
		}
		platforms[side] = slices.Compact(slices.Sorted(slices.Values(platforms[side])))
	}
	staysInCloud := len(platforms[before]) > 0 && slices.Equal(platforms[before], platforms[after]) && !slices.ContainsFunc(platforms[before], runsAnywhere)
	c.storage.mayMove = !staysInCloud

	matches := c.pairDAGs(sides)
	linkDAGs(matches)
	for _, m := range matches {
		m.pair()
	}
	for _, m := range matches {
		m.markAwaited(matches)
	}
	compareClusterNames(matches)
	for _, m := range matches {
		m.compare(ctx)
		if m.differs() {
			m = cmp.Or(m.asWritten(ctx), m)
		}
		c.addDAG(m)
	}
	c.Findings = append(c.Findings, c.storage.findings()...)
}

// pairDAGs pairs them by id, and reports those that are left.
func (c *comparison) pairDAGs(sides both[[]*workflow]) (matches []*match) {
	byID := map[string]*workflow{}
	for _, w := range sides[after] {
		byID[w.id()] = w
	}
	var left both[[]*workflow]
	for _, w := range sides[before] {
		id := c.config.newID(w.id())
		if twin := byID[id]; twin != nil {
			matches = append(matches, newMatch(both[*workflow]{w, twin}, c.config, c.storage))
			delete(byID, id)
		} else {
			left[before] = append(left[before], w)
		}
	}
	left[after] = slices.DeleteFunc(slices.Clone(sides[after]), func(w *workflow) bool { return byID[w.id()] == nil })

	const renamed = "If it is renamed on purpose, give the new id under dag in the file of --config."
	if len(left[before]) == 1 && len(left[after]) == 1 {
		m := newMatch(both[*workflow]{left[before][0], left[after][0]}, c.config, c.storage)
		if len(matches) == 0 || m.sharesAProgram() {
			ids := both[string]{m.sides[before].id(), m.sides[after].id()}
			m.add(dag.Errorf(dag.Pos{}, "dag-differs", "the DAG's id differs").WithRemedy(renamed), m.headers(ids))
			return append(matches, m)
		}
	}
	for side, workflows := range left {
		for _, w := range workflows {
			d := dag.Errorf(dag.Pos{}, "dag-differs", "the DAG is only in %s", sideNames[side])
			if c.hasUnread[1-side] {
				d = d.WithRemedy("It may be in a file that cannot be read.")
			} else if len(left[1-side]) > 0 {
				d = d.WithRemedy(renamed)
			}
			f := Finding{Diagnostic: d, DAG: w.id()}
			f.Places[side] = &Place{Pos: w.graph.Header().Pos}
			c.Findings = append(c.Findings, f)
		}
	}
	return matches
}
