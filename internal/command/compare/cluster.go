package compare

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/source/dataproc"
)

// This file compares the clusters on which jobs run.

// comparePlacement finds a job that has had a cluster of its DAG's, and now goes to one that no task creates.
func (m *match) comparePlacement() {
	told := map[string]bool{}
	for _, k := range m.sides[before].works {
		if k.job == nil || k.twin == nil {
			continue
		}
		now := k.twin.job
		if k.job.isOnStandingCluster() || !now.isOnStandingCluster() || told[now.Cluster.ID] {
			continue
		}
		places := placesOf(pairOf(k, before))
		places[after].Value = speller{workflow: m.sides[after]}.shown(&facet{value: asText(now.Cluster.Name)})
		if m.sides[after].createsOn[now.cluster.Platform] {
			m.add(dag.Errorf(dag.Pos{}, "cluster-differs", "%s goes to another cluster than the DAG creates in NEW", k.title), places)
			told[now.Cluster.ID] = true
		} else if !runsAnywhere(now.cluster.Platform) {
			m.add(dag.Notef(dag.Pos{}, "platform-differs", "%s has a cluster of its own in OLD, and needs one that is there already in NEW", k.title), places)
			told[now.Cluster.ID] = true
		}
	}
}

func (j *job) isOnStandingCluster() bool {
	return j.Cluster.Existing && !j.Cluster.PerJob && j.managed == nil
}

// tellsDAGsApart matches a spelled name that may be another in each DAG.
var tellsDAGsApart = regexp.MustCompile(begin + `[^` + end + `]*(dag|params|task|\bti\b|uuid|random)`)

// sharedName returns the name by which another DAG would take the cluster of a job for its own, or "".
func (w *workflow) sharedName(k *work) string {
	j := k.job
	if j == nil || j.Cluster.Existing || j.cluster.Platform != dataproc.Platform().Title || j.Cluster.Name == nil {
		return ""
	}
	name := speller{workflow: w, node: k.Node}.exactly(j.Cluster.Name)
	if tellsDAGsApart.MatchString(name) {
		return ""
	}
	return name
}

// compareClusterNames finds the DAGs that have had clusters of their own, and now create theirs under one name.
func compareClusterNames(matches []*match) {
	owners := map[string]*match{}
	for _, m := range matches {
		for _, k := range m.sides[before].works {
			if k.job == nil || k.twin == nil || k.job.Cluster.Shared || m.sides[before].sharedName(k) != "" {
				continue
			}
			name := m.sides[after].sharedName(k.twin)
			if owner := owners[name]; name != "" && owner != nil && owner != m {
				m.add(dag.Errorf(dag.Pos{}, "cluster-differs", "the cluster of %s has the same name as that of the DAG %q in NEW, so one may delete the other's", k.title, owner.sides[before].id()).
					WithRemedy("Put the DAG's id into the cluster's name."), placesOf(pairOf(k, before)))
				break
			}
			owners[name] = m
		}
	}
}

// creatorOf returns the task that creates the cluster of a job, if there is one.
func (w *workflow) creatorOf(j *job) (_ dag.Index, found bool) {
	if j.managed != nil && j.managed.creates != nil {
		return w.graph.Index(j.managed.creates[0])
	}
	return w.graph.Index(w.program.Clusters[w.program.Steps[j.step].Cluster].Creator)
}

// creators returns the tasks that create the clusters of a pair of jobs, if both sides have one.
func (m *match) creators(pair both[*work]) (tasks both[dag.Index], found bool) {
	for side, k := range pair {
		if k == nil || k.job == nil {
			return tasks, false
		}
		tasks[side], found = m.sides[side].creatorOf(k.job)
		if !found {
			return tasks, false
		}
	}
	return tasks, true
}

// compareClusterTasks compares the tasks that create and delete a cluster on both sides.
func (m *match) compareClusterTasks() {
	seen := map[both[dag.Index]]bool{}
	for _, k := range m.sides[before].works {
		pair := pairOf(k, before)
		tasks, found := m.creators(pair)
		if !found || seen[tasks] {
			continue
		}
		seen[tasks] = true
		m.compareSettings("the creation of the cluster of "+k.title, tasks)
		was, is := m.sides[before].deleters[k.job.Cluster.ID], m.sides[after].deleters[k.twin.job.Cluster.ID]
		if len(was) == 1 && len(is) == 1 {
			m.compareSettings("the deletion of the cluster of "+k.title, both[dag.Index]{was[0], is[0]})
		}
		m.compareOverlap(pair)
	}
}

// compareSettings compares those of two tasks of a cluster that mean the same on any platform.
func (m *match) compareSettings(title string, tasks both[dag.Index]) {
	var pair both[*work]
	for side, w := range m.sides {
		n := w.graph.Node(tasks[side])
		fs := w.settings(n.Attrs, func(key string) bool { return key == "retries" || key == "pool" || key == "email" })
		pair[side] = &work{Node: n, title: title, facets: fs}
	}
	m.compareWork(pair)
}

// compareOverlap finds a cluster that each run had to itself, and that runs now share and delete.
func (m *match) compareOverlap(pair both[*work]) {
	w, now := m.sides[after], pair[after].job.Cluster
	runsOneByOne := w.graph.Header().Attrs.Get("max_active_runs") == dag.Int(1)
	if pair[before].job.Cluster.Shared || !now.Shared || runsOneByOne || w.deleters[now.ID] == nil {
		return
	}
	const story = "the cluster of %s has the same name in each run of NEW, so a run may delete it under another"
	d := dag.Notef(dag.Pos{}, "platform-differs", story, pair[before].title)
	if w.catchesUp() { // then runs are sure to overlap
		d = dag.Errorf(dag.Pos{}, "cluster-differs", story, pair[before].title)
	}
	m.add(d.WithRemedy("Put the run's date into the cluster's name, or set max_active_runs=1."), placesOf(pair))
}

// compareHDFS finds a job that has lost the cluster whose HDFS it shares with another.
func (m *match) compareHDFS() {
	firstOn := map[string]*work{}
	for _, k := range m.sides[before].works {
		if k.job == nil || k.twin == nil || !k.namesHDFS() {
			continue
		}
		first, isShared := firstOn[k.job.Cluster.ID]
		if !isShared {
			firstOn[k.job.Cluster.ID] = k
		} else if k.job.sharesCluster(first.job) && !k.twin.job.sharesCluster(first.twin.job) {
			m.add(dag.Errorf(dag.Pos{}, "cluster-differs", "%s shares its cluster's HDFS with %s in OLD, and not in NEW", k.title, first.title), placesOf(pairOf(k, before)))
		}
	}
}

// namesHDFS reports whether a job is given a place there on both sides.
func (k *work) namesHDFS() bool {
	names := func(f facet) bool { return strings.Contains(strings.ToLower(f.value.String()), "hdfs:///") }
	return slices.ContainsFunc(k.facets, names) && slices.ContainsFunc(k.twin.facets, names)
}

func (j *job) sharesCluster(other *job) bool {
	return j.Cluster.ID == other.Cluster.ID && j.managed == other.managed && !j.Cluster.PerJob
}

// A fate is what has become of a job's cluster at the end of a run.
type fate uint8

const (
	untouched   fate = iota // the DAG does not create it, or has not, or it goes by itself
	leftRunning             // the DAG has created it
	deleted
)

func (p *player) fateOf(side int, j *job) fate {
	r := p.runs[side]
	if j.managed != nil {
		return j.managed.fate(r)
	}
	number := r.Steps[j.step].Cluster
	switch isCreated := r.Clusters[number].Creator != ""; {
	case r.IsUp(number) && isCreated:
		return leftRunning
	case r.WasDeleted(number):
		return deleted
	}
	return untouched
}

// clusters finds a job that lacks its cluster, or whose cluster has a worse fate on the new side.
func (p *player) clusters(s scenario) []contrast {
	for _, pair := range p.pairs {
		old, now := pair[before].job, pair[after].job
		if old == nil {
			continue
		}
		was, is := p.fateOf(before, old), p.fateOf(after, now)
		staysOnPurpose := was == leftRunning && s.delays() == 0
		areBothShared := old.Cluster.Existing && now.Cluster.Existing && now.managed == nil && old.cluster.Platform == now.cluster.Platform
		var story string
		switch {
		case p.lacksCluster(after, now) && !p.lacksCluster(before, old):
			story = "is not there while the job runs in NEW"
		case is == leftRunning && was != leftRunning, areBothShared && was == deleted && is != deleted:
			story = "is left running " + onlyIn(after)
		case is == deleted && was != deleted && (staysOnPurpose || now.Cluster.Existing && now.managed == nil):
			story = "is deleted " + onlyIn(after)
		default:
			continue
		}
		subject := [2]any{now.Cluster.ID, now.managed}
		return []contrast{{subject, dag.Errorf(dag.Pos{}, "cluster-differs", "%s, the cluster of %s %s", p.premise(s), pair[before].title, story), placesOf(pair)}}
	}
	return nil
}

func (p *player) lacksCluster(side int, j *job) bool {
	return j.managed != nil && j.managed.misses(p.runs[side], j.step)
}
