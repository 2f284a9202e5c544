package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
)

// A match is a DAG of the old side with its counterpart.
type match struct {
	sides   both[*workflow]
	config  config
	storage *storage

	findings  []Finding
	repeats   map[string]*repeat
	users     []user // of locations
	scenarios int    // that have been played
}

// A repeat is a finding that holds for several jobs or tasks, and is told once.
type repeat struct{ finding, count int }

func newMatch(sides both[*workflow], c config, s *storage) *match {
	return &match{sides: sides, config: c, storage: s, repeats: map[string]*repeat{}}
}

func (m *match) add(d dag.Diagnostic, places both[*Place]) {
	m.findings = append(m.findings, Finding{Diagnostic: d, DAG: m.sides[before].id(), Places: places})
}

func (m *match) differs() bool { return slices.ContainsFunc(m.findings, Finding.isDifference) }

func placeOf(n dag.Node) *Place { return &Place{Pos: n.Pos, Task: n.ID} }

func placesOf(pair both[*work]) both[*Place] {
	return both[*Place]{placeOf(pair[before].Node), placeOf(pair[after].Node)}
}

func (m *match) headers(values both[string]) (places both[*Place]) {
	for side, w := range m.sides {
		places[side] = &Place{Pos: w.graph.Header().Pos, Value: values[side]}
	}
	return places
}

func (m *match) spellers(pair both[*work]) both[speller] {
	return both[speller]{{workflow: m.sides[before], node: pair[before].Node}, {workflow: m.sides[after], node: pair[after].Node}}
}

func (m *match) changesPlatform() bool {
	return !slices.Equal(m.sides[before].platforms(), m.sides[after].platforms())
}

func (m *match) compare(ctx context.Context) {
	isRead := m.reportUnread()
	m.compareHeaders()
	for side, w := range m.sides {
		for _, k := range w.works {
			switch {
			case k.twin == nil && isRead: // otherwise it may be among what is not read
				places := m.headers(both[string]{})
				places[side] = placeOf(k.Node)
				m.add(dag.Errorf(dag.Pos{}, "work-differs", "%s is only in %s", k.title, sideNames[side]), places)
			case k.twin != nil && side == before:
				m.compareWork(pairOf(k, side))
			}
		}
	}
	m.recordLocations()
	if isRead {
		m.comparePlacement()
		m.compareClusterTasks()
		m.compareHDFS()
		newPlayer(m, m.shareSignals()).play(ctx)
	}
	for _, r := range m.repeats {
		if r.count > 0 {
			m.findings[r.finding].Message += " (and " + caption.Count(r.count, "other") + ")"
		}
	}
}

func (m *match) compareHeaders() {
	spell := both[speller]{{workflow: m.sides[before]}, {workflow: m.sides[after]}}
	found, _ := m.mismatches(both[[]facet]{m.sides[before].headerFacets(), m.sides[after].headerFacets()}, spell)
	// The rest of a schedule comes and goes with it.
	lacksSchedule := slices.ContainsFunc(found, func(d mismatch) bool { return d.either().name == "the schedule" })
	for _, d := range found {
		f := d.either()
		if d.isAllowed() || lacksSchedule && f.code == "schedule-differs" && f.name != "the schedule" && (d[before] == nil || d[after] == nil) {
			continue
		}
		message, values := d.describe(spell)
		difference := dag.Errorf(dag.Pos{}, f.code, "the DAG %s", message)
		if f.code == "schedule-differs" && (m.sides[before].Source.Era < 3) != (m.sides[after].Source.Era < 3) {
			difference = difference.WithRemedy("The two are taken to be for different versions of Airflow. If they are not, say so with --source-airflow and --airflow.")
		}
		m.add(difference, m.headers(values))
	}
}

// recordLocations tells the storage where the work has its data. In a DAG that has moved, no job may stay behind.
func (m *match) recordLocations() {
	hasMoved := m.changesPlatform() || slices.ContainsFunc(m.users, func(u user) bool { return u.readsData && u.goesElsewhere() })
	for _, u := range m.users {
		m.storage.record(u, hasMoved && u.readsData)
	}
	for _, k := range m.sides[after].works {
		if hasMoved && k.twin != nil && k.job != nil && k.job.Spark != nil {
			u := user{dag: m.sides[before].id(), title: k.twin.title, places: placesOf(pairOf(k, after))}
			m.storage.recordWords(u, k.job.Spark.Args)
		}
	}
}

func (m *match) compareWork(pair both[*work]) {
	old, now := pair[before], pair[after]
	fs := both[[]facet]{old.facets, now.facets}
	changesPlatform := false
	if old.job != nil {
		changesPlatform = old.job.isElsewhereThan(now.job)
		settings := m.jobSettings(pair)
		fs = both[[]facet]{slices.Concat(fs[before], settings[before]), slices.Concat(fs[after], settings[after])}
	}
	spell := m.spellers(pair)
	found, moves := m.mismatches(fs, spell)
	for _, moved := range moves {
		readsData := old.job != nil || old.program == waitProgram
		m.users = append(m.users, user{moved, m.sides[before].id(), old.title, readsData, placesOf(pair)})
	}
	if i := slices.IndexFunc(found, mismatch.isOfKind); i >= 0 { // then all else differs too
		found = found[i : i+1]
	}
	for _, d := range found {
		f := d.either()
		message, values := d.describe(spell)
		finding := dag.Errorf(dag.Pos{}, f.code, "%s %s", old.title, message)
		keepsOperator := changesPlatform && old.job.cluster.Platform == now.job.cluster.Platform
		isExpected := changesPlatform && d.isAllowed() && f.leeway&quietly != 0
		switch {
		case isExpected && !keepsOperator, m.isConfigured(d):
			continue
		case changesPlatform && losesEMRsOwn(d, now.job):
		case changesPlatform && (d.isAllowed() || isSizedByCluster(d, now.job)):
			finding = dag.Notef(dag.Pos{}, "platform-differs", "%s %s", old.title, message)
		}
		if d.isOnlyInBuckets(spell) {
			finding = finding.WithRemedy("If the data has moved there, say so under storage in the file of --config.")
		}
		key := fmt.Sprint(finding.Code, message, values)
		if r := m.repeats[key]; r != nil {
			r.count++
			continue
		}
		m.repeats[key] = &repeat{finding: len(m.findings)}
		places := placesOf(pair)
		places[before].Value, places[after].Value = values[before], values[after]
		m.add(finding, places)
	}
}

// The facets that say what kind of work something is.
const (
	operatorFacet = "the operator"
	kindFacet     = "the kind of job"
)

func (d mismatch) isOfKind() bool {
	return d.either().name == operatorFacet || d.either().name == kindFacet
}

// isConfigured reports whether the new side has a property because the configuration gives it to every job.
func (m *match) isConfigured(d mismatch) bool {
	if d[before] != nil || d[after].code != "property-differs" {
		return false
	}
	value, isGiven := m.config.SparkConf[d[after].key]
	return isGiven && spellPlace(value) == usualSchemes(strings.Trim(speller{workflow: m.sides[after]}.exactly(d[after].value), quote))
}

// losesEMRsOwn reports whether a job has lost a class of EMR's, such as that of the Glue catalog, although it is still on EMR.
func losesEMRsOwn(d mismatch, now *job) bool {
	return d[after] == nil && strings.HasPrefix(now.cluster.Platform, emr.Title) && namesEMR.MatchString(text.Of(d[before].value).Known)
}

// isSizedByCluster reports whether a job has lost its number of executors, and now has all the workers of a cluster of its own.
func isSizedByCluster(d mismatch, now *job) bool {
	key := d.either().key
	countsExecutors := key == "spark.executor.instances" || strings.HasPrefix(key, "spark.dynamicAllocation.")
	return d[after] == nil && countsExecutors && now.Cluster.PerJob && now.Cluster.Workers.Count != nil
}

// jobSettings returns the facets of Airflow's settings for two jobs. A task that only
// submits a job has settings that do not reach it, and the job's sensor has some that do.
// Whoever keeps the first or drops the second has not made a mistake, so those are notes.
func (m *match) jobSettings(pair both[*work]) (fs both[[]facet]) {
	old, now := pair[before], pair[after]
	for side, k := range pair {
		fs[side] = m.sides[side].settings(k.job.settings, func(key string) bool {
			_, isSignal := occasions[key]
			return !isSignal && key != "inlets" && key != "on_skipped_callback"
		})
	}
	hasPool := slices.ContainsFunc(fs[after], func(f facet) bool { return f.key == "pool" })
	if hasPool && old.job.waits && !now.job.waits {
		fs[after] = append(fs[after], facet{code: "setting-differs", name: "a pool without effect", value: dag.String("the task frees its slot once the job is submitted")})
	}
	const timeout = "execution_timeout"
	keepsRetries := dag.Equal(model.Argument(old.Node, "retries"), now.job.settings.Get("retries"))
	ownLimits := both[dag.Value]{old.job.limit, now.job.limit}
	hasNoOwnLimit := ownLimits[after] == nil && (ownLimits[before] == nil || !old.job.waits)
	isKept := func(limit dag.Value) bool { return limit != nil && dag.Equal(limit, ownLimits[after]) }
	keepsLimit := isKept(limitOfOneTry(old.job.settings.Get(timeout))) || isKept(old.job.settings.Get(timeout)) || old.job.waits && isKept(ownLimits[before])
	for side := range fs {
		for i, f := range fs[side] {
			switch {
			case f.key == timeout && (hasNoOwnLimit || keepsLimit):
				fs[side][i].leeway = mayDiffer
			case f.key == "retries" && keepsRetries:
				fs[side][i].leeway = mayAppear
			case strings.Contains(f.key, "retry"): // it comes and goes with the retries
				if !model.MayBeSet(dag.Node{Attrs: pair[1-side].job.settings}, "retries") {
					fs[side][i].value = nil
				}
			}
		}
		fs[side] = slices.DeleteFunc(fs[side], func(f facet) bool { return f.value == nil })
	}
	return fs
}

// limitOfOneTry returns the execution_timeout of a sensor, if a job's limit is the product
// of that and the sensor's tries, and otherwise nil.
func limitOfOneTry(limit dag.Value) dag.Value {
	if product, isCode := limit.(dag.Expr); isCode && len(product.Holes) == 2 && product.Text[1] == " * " {
		return product.Holes[0]
	}
	return nil
}
