package spark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/leftover"
	"github.com/dagmorph/dagmorph/internal/secret"
	"github.com/dagmorph/dagmorph/transform"
)

// This file tells what the mapping of storage leaves to the user: the data to copy,
// and the arguments from which a job may build the old locations by itself.

// cutover returns the judgement of the storage pass, with a [leftover.Cutover].
func (s *storage) cutover(r *transform.Result, traits Traits) (v transform.Validation) {
	at := slices.IndexFunc(r.Passes, func(p transform.Pass) bool { return p.Name == storagePass })
	if at < 0 {
		return v
	}
	g := r.Passes[at].Source
	facts := &leftover.Cutover{NewPlace: s.newPlace, OnAWS: traits.OnAWS, HasGlue: traits.EMRRuntime}
	var jobs []dag.Node
	for _, n := range g.Nodes() {
		task := TaskOf(n)
		if task == nil {
			continue
		}
		params := text.ParamsOf(g, n)
		named := n.Attrs.Get(taskAttr)
		switch task := task.(type) {
		case WaitForObjects:
			var urls dag.List
			for _, o := range task.Objects {
				urls = append(urls, o.URL())
			}
			named = urls
		case Job:
			jobs = append(jobs, n)
			facts.Programs = append(facts.Programs, task.programs(n.ID, params)...)
		}
		facts.Moves = append(facts.Moves, s.movesIn(params.Resolve(named))...)
	}
	buckets := movingBuckets(slices.Concat(facts.Moves, s.moves))
	for _, n := range jobs {
		for _, m := range s.bareBuckets(TaskOf(n).(Job), text.ParamsOf(g, n), buckets) {
			facts.Moves = append(facts.Moves, m.Move)
			v.Diagnostics = append(v.Diagnostics, dag.Warningf(n.Pos, "bare-bucket", "task %q is given %s, which names the bucket of %s without a scheme and so is not mapped to %s", n.ID, m.word, m.From, m.To).At(n).
				WithRemedy("If the job makes a URL of it, let it take the whole URL instead. If it means something else, accept this with --allow bare-bucket."))
		}
	}
	facts.Moves = append(facts.Moves, s.entriesWithin(facts.Moves)...)
	if len(jobs) > 0 || len(facts.Moves) > 0 {
		v.Facts = facts
	}
	return v
}

// programs returns the files of a job that hold its code.
func (j Job) programs(task string, params text.Params) (programs []leftover.Program) {
	if j.Copy != nil {
		return nil
	}
	for _, file := range j.files() {
		known := text.Of(params.Resolve(file)).Known
		if last := strings.LastIndex(known, text.Hole); last >= 0 {
			_, known, _ = strings.Cut(known[last:], "/")
		}
		if path, _, _ := strings.Cut(known, "#"); path != "" {
			programs = append(programs, leftover.Program{Task: task, Path: path})
		}
	}
	return programs
}

// movesIn returns the locations within v that get a new place.
func (s *storage) movesIn(v dag.Value) (moves []leftover.Move) {
	search := func(t text.Text) {
		for _, at := range s3Start.FindAllStringIndex(t.Known, -1) {
			if m, isMoved := s.moveOf(t.From(at[0])); isMoved {
				moves = append(moves, m)
			}
		}
	}
	dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.String, dag.Concat:
			search(text.Of(v))
			return v
		case dag.Expr:
			for _, code := range v.Text {
				search(text.Of(dag.String(code)))
			}
		}
		return nil
	})
	return moves
}

var s3Start = regexp.MustCompile(`(?i)\bs3[an]?://`)

func (s *storage) newPlace(url dag.Value) (leftover.Move, bool) { return s.moveOf(text.Of(url)) }

// moveOf returns the move of the location on S3 that starts t, as far down as its
// folders are the same in every run.
func (s *storage) moveOf(t text.Text) (m leftover.Move, isMoved bool) {
	place, length := s.place(t)
	if place == nil {
		return m, false
	}
	if end := strings.IndexAny(t.Known[length:], " \t\r\n,;'\"`)]|&#"); end >= 0 {
		t = t.Slice(0, length+end)
	}
	below := t.Known[length:]
	if open := strings.IndexAny(below, text.Hole+"*?[{"); open >= 0 {
		below = below[:max(0, strings.LastIndexByte(below[:open], '/'))]
	}
	below = strings.TrimRight(below, "/")
	from, to := shown(t.Slice(0, length).Value())+below, shown(place)+below
	_, location, _ := strings.Cut(from, "://")
	return leftover.Move{From: "s3://" + location, To: to}, from != to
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
		if !r.onS3 || r.from.Known == "" {
			continue
		}
		if m, isMoved := s.newPlace(dag.Join(dag.String("s3://"), r.from.Value())); isMoved {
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

// movingBuckets returns, by name, a move for each bucket of which a part is copied.
func movingBuckets(moves []leftover.Move) map[string]leftover.Move {
	buckets := map[string]leftover.Move{}
	for _, m := range moves {
		if bucket, _, _ := strings.Cut(strings.TrimPrefix(m.From, "s3://"), "/"); m.NeedsCopy() {
			buckets[bucket] = m
		}
	}
	return buckets
}

// A bareBucket is a word that a job is given, with the move that it may miss.
type bareBucket struct {
	word string
	leftover.Move
}

var (
	bucketOption = regexp.MustCompile(`(?i)bucket([-_.]?name)?$`)
	bucketName   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]+[a-z0-9](/|$)`)
)

// bareBuckets returns those of a job's arguments, properties and variables that are
// BUCKET or BUCKET/KEY: for a bucket that is known to move, or after a name such as --bucket.
func (s *storage) bareBuckets(job Job, params text.Params, moving map[string]leftover.Move) (found []bareBucket) {
	seen := map[string]bool{}
	for _, given := range job.settings(params) {
		word := shown(given.Value)
		bucket, _, _ := strings.Cut(word, "/")
		part, isKnownToMove := moving[bucket]
		isCalledBucket := bucketOption.MatchString(given.Key) && bucketName.MatchString(word) && strings.Trim(word, "0123456789") != ""
		if seen[word] || !isKnownToMove && !isCalledBucket {
			continue
		}
		seen[word] = true
		switch m, isMoved := s.newPlace(dag.Join(dag.String("s3://"), given.Value)); {
		case isMoved && m.NeedsCopy():
			found = append(found, bareBucket{word, m})
		case isKnownToMove && word == bucket:
			found = append(found, bareBucket{word, part})
		}
	}
	return found
}

// settings returns the values that a job's program is given, each under its name
// or under the word before it.
func (j Job) settings(params text.Params) (given []dag.Entry) {
	var words dag.List
	var named dag.Dict
	switch {
	case j.Spark != nil:
		words, named = j.Spark.Args, slices.Concat(j.Spark.Conf.Without("spark.app.name"), j.Spark.Env)
	case j.Hadoop != nil:
		words, named = j.Hadoop.Args, j.Hadoop.Properties
	case j.Hive != nil:
		named = j.Hive.Variables
	case j.Shell != nil:
		words = j.Shell.Args
	}
	before := ""
	for _, word := range words {
		t := text.Of(params.Resolve(word))
		if name, value, found := t.Cut("="); found && !strings.Contains(name.Known, "/") {
			before, t = name.Known, value
		}
		given = append(given, dag.Entry{Key: before, Value: t.Value()})
		before = t.Known
	}
	for _, e := range slices.Concat(named, j.Cluster.Env) {
		given = append(given, dag.Entry{Key: e.Key, Value: dag.Join(params.Resolve(e.Value))})
	}
	return given
}
