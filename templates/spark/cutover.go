package spark

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
	"github.com/dagmorph/dagmorph/internal/message/secret"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/transform"
)

// This file tells what the mapping of storage leaves to the user: the data to copy,
// and the files in which a job may have the old locations.

// recordCutover records what all the tasks of the pass leave to do.
func (s *mapping) recordCutover(rw *transform.Rewriter) {
	g := rw.Source()
	facts := &leftover.Cutover{NewPlace: s.shared.newPlace, OnAWS: s.traits.OnAWS, HasGlue: s.traits.EMRRuntime}
	var receivers []receiver
	seenClusters := map[string]bool{}
	for i, n := range g.Nodes() {
		task := s.tasks[i]
		if task == nil {
			continue
		}
		params := text.ParamsOf(g, n)
		named := n.Attrs.Get(taskAttr)
		// Each task of a cluster has its description, and the first answers for it.
		ofCluster := func(c Cluster) {
			if c.ID == "" || !seenClusters[c.ID] {
				seenClusters[c.ID] = true
				receivers = append(receivers, receiver{n, c.scripts(), c.settings(params)})
			}
		}
		isCommand := false
		switch task := task.(type) {
		case WaitForObjects:
			var urls dag.List
			for _, o := range task.Objects {
				urls = append(urls, o.URL())
			}
			named = urls
		case CreateCluster:
			ofCluster(task.Cluster)
		case Job:
			isCommand = task.Shell != nil && task.Shell.Script == nil
			if task.Copy == nil {
				receivers = append(receivers, receiver{n, task.files(), task.settings(params)})
			}
			ofCluster(task.Cluster)
		}
		facts.Moves = s.appendMoves(facts.Moves, params.Resolve(named), isCommand)
	}
	buckets := movingBuckets(slices.Concat(facts.Moves, s.moves))
	for _, to := range receivers {
		facts.Programs = append(facts.Programs, to.programs(text.ParamsOf(g, to.task))...)
		for _, d := range s.bareBuckets(to, buckets) {
			rw.Report(d)
		}
	}
	for _, d := range s.checkDefaultPlaces(facts.Moves) {
		rw.Report(d)
	}
	facts.Moves = append(facts.Moves, s.entriesWithin(facts.Moves)...)
	if len(receivers) > 0 || len(facts.Moves) > 0 {
		rw.Record(facts)
	}
}

// A receiver is a job or a cluster, with what its task gives it.
type receiver struct {
	task     dag.Node
	files    []dag.Value
	settings []setting
}

func (c Cluster) scripts() (files []dag.Value) {
	for _, action := range c.Bootstrap {
		files = append(files, action.Script)
	}
	return files
}

// fileName matches what has an ending such as .sql, within any text.
var fileName = prefilter.MustCompile(`[^\s=,;'"#()\[\]{}]+\.[A-Za-z]\w*`)

// programs returns the files that the receiver is sent, and those that its settings may name.
func (r receiver) programs(params text.Params) (programs []leftover.Program) {
	sent := map[string]bool{}
	add := func(known string) {
		if last := strings.LastIndex(known, text.Hole); last >= 0 {
			_, known, _ = strings.Cut(known[last:], "/")
		}
		if known != "" {
			programs = append(programs, leftover.Program{Task: r.task.ID, Path: known})
		}
	}
	for _, file := range r.files {
		url, alias, _ := strings.Cut(params.Text(file).Known, "#")
		sent[cmp.Or(alias, path.Base(url))] = true
		add(url)
	}
	for _, given := range r.settings {
		for _, match := range fileName.FindAllStringSubmatch(given.value.Known, -1) {
			// A job finds a file that it is sent by its name alone, which other files may have too.
			if name := match[0]; !sent[path.Clean(name)] {
				add(name)
			}
		}
	}
	return programs
}

// appendMoves appends the locations within v that get a new place. In a command, a text may
// be a line for a shell.
func (s *storage) appendMoves(moves []leftover.Move, v dag.Value, isCommand bool) []leftover.Move {
	search := func(t text.Text) {
		starts := store.Find(t.Known)
		for i, at := range starts {
			before, end := t.Known[:at.Start], len(t.Known)
			if i+1 < len(starts) {
				end = starts[i+1].Path
			}
			isWhole := before == "" || i == 0 && optionName.MatchString(before) && (!isCommand || before[0] == '-')
			isListed := strings.HasSuffix(before, ",") && starts[0].Start == 0
			closers := " \t'\"`)]\\"
			switch {
			case isWhole || isListed:
				closers = ""
			case strings.HasSuffix(before, `"`), strings.HasSuffix(before, "'"):
				closers = before[len(before)-1:] + `\`
			}
			if length := strings.IndexAny(t.Known[at.Start:end], closers); length >= 0 {
				end = at.Start + length
			}
			if m, isMoved := s.moveOf(t.Slice(at.Start, end)); isMoved {
				moves = append(moves, m)
			}
		}
	}
	dag.Replace(v, func(v dag.Value) dag.Value {
		switch typed := v.(type) {
		case dag.String:
			if store.MayOccurIn(string(typed)) {
				search(text.Of(v))
			}
		case dag.Concat:
			search(text.Of(v))
			return v
		case dag.Expr:
			for _, code := range typed.Text {
				search(text.Of(dag.String(code)))
			}
		}
		return nil
	})
	return moves
}

var (
	optionName = regexp.MustCompile(`^[\w.-]+=$`)
	// A key may hold any character, so a location ends only where something else plainly
	// starts: an alias, another item, option or assignment, or more of a command.
	afterLocation = prefilter.MustCompile(`[\r\n#;|]|,\S|,$|&&|\s+--?\w|[\s,&]+[\w.-]+(?:=|://)|:\w+://`)
)

func (s *storage) newPlace(url dag.Value) (leftover.Move, bool) { return s.moveOf(text.Of(url)) }

// moveOf returns the move of the location in a store that starts t, as far down as its
// folders are the same in every run.
func (s *storage) moveOf(t text.Text) (m leftover.Move, isMoved bool) {
	place, length := s.place(t)
	if place == nil {
		return m, false
	}
	below := t.Known[length:]
	if end := afterLocation.FindStringIndex(below); end != nil {
		below = below[:end[0]]
	}
	if isBucket := strings.Count(t.Known[:length], "/") == len("//"); isBucket {
		if end := strings.IndexAny(below, "/"+delimiters); end >= 0 && below[end] != '/' {
			below = below[:end]
		}
	}
	if open := strings.IndexAny(below, text.Hole+"*?[{"); open >= 0 {
		below = below[:max(0, strings.LastIndexByte(below[:open], '/'))]
	}
	below = strings.TrimRight(below, "/ \t")
	root := t.Slice(0, length)
	from := shown(root.Value()) + below
	var to string
	if _, _, isCovered := s.configuredPlace(t); isCovered {
		to = shown(place) + below
	} else {
		to = s.showDefaultPlace(root, place) + below
	}
	in, scheme := store.Of(from + "/")
	location := in.Prefix() + from[min(scheme, len(from)):]
	return leftover.Move{From: location, To: to}, from != to
}

// showDefaultPlace returns the default place of the bucket with a URL, as a report has it.
func (s *storage) showDefaultPlace(bucket text.Text, place dag.Value) string {
	return s.shownPlaces.of(bucket, func() string { return shown(place) })
}

// shown returns the start of a location as a report has it.
func shown(v dag.Value) string {
	if known, isKnown := text.Only(v).(dag.String); isKnown {
		return secret.Mask(string(known))
	}
	return text.Show(dag.Concat{v})
}

func (s *storage) configuredMoves() (moves []leftover.Move) {
	for _, r := range s.rules {
		if r.store == "" || r.from.Known == "" {
			continue
		}
		if m, isMoved := s.newPlace(dag.Join(dag.String(r.store.Prefix()), r.from.Value())); isMoved {
			moves = append(moves, m)
		}
	}
	return moves
}

// entriesWithin returns the configured moves that take a part of another elsewhere.
func (s *storage) entriesWithin(moves []leftover.Move) (within []leftover.Move) {
	moved := map[string]bool{}
	for _, m := range moves {
		moved[m.From] = true
	}
	for _, entry := range s.moves {
		for i := range len(entry.From) {
			if entry.From[i] == '/' && moved[entry.From[:i]] {
				within = append(within, entry)
				break
			}
		}
	}
	return within
}

// checkDefaultPlaces warns of each bucket whose default place cannot be made: the new store
// does not allow its name, another bucket has that too, or the name is not the user's.
func (s *storage) checkDefaultPlaces(moves []leftover.Move) (found dag.Diagnostics) {
	first := map[string]string{} // by place
	seen := map[string]bool{}
	for _, m := range moves {
		url := text.Of(dag.String(m.From))
		place, length := s.defaultPlace(url)
		bucket := m.From[:length]
		if place == nil || seen[bucket] {
			continue
		}
		to := s.showDefaultPlace(url.Slice(0, length), place)
		if !strings.HasPrefix(m.To, to) {
			continue
		}
		seen[bucket] = true
		first[to] = cmp.Or(first[to], bucket)
		if first[to] != bucket {
			found = append(found, dag.Warningf(dag.Pos{}, "storage-collision", "both %s and %s move to %s", first[to], bucket, to).
				WithRemedy("Give one of them a place of its own under storage in the configuration."))
		}
		if in, scheme := store.Of(bucket); m.NeedsCopy() && in.IsPublic(bucket[scheme:]) {
			found = append(found, dag.Warningf(dag.Pos{}, "storage-public", "%s is a public bucket of %s, and moves to %s, which may be a stranger's", bucket, in.Owner(), to).
				WithRemedy("Copy what the jobs use of it to a bucket of your own, and give it that place under storage in the configuration."))
		}
		if rule := brokenNameRule(bucket, to); rule != "" {
			found = append(found, dag.Warningf(dag.Pos{}, "storage-name", "%s moves to %s, which cannot be created: a name there has %s", bucket, to, rule).
				WithRemedy("Give the bucket another place under storage in the configuration."))
		}
	}
	return found
}

// brokenNameRule returns the rule for names that a bucket breaks in its new place, or "".
// One that stays in its store exists, and one with Jinja is not judged.
func brokenNameRule(bucket, place string) string {
	from, _ := store.Of(bucket)
	to, scheme := store.Of(place)
	name, _, _ := strings.Cut(place[scheme:], "@")
	if from == to || strings.ContainsAny(name, "{(") {
		return ""
	}
	return to.NameRule(name)
}
