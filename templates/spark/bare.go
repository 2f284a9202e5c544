package spark

import (
	"iter"
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
)

// This file finds the names of buckets without a scheme, from which a job may build the
// old locations by itself. Each is a guess, so it gives a warning and nothing to copy.

// movingBuckets returns, by name, a move for each bucket of which a part is copied.
func movingBuckets(moves []leftover.Move) map[string]leftover.Move {
	buckets := map[string]leftover.Move{}
	for _, m := range moves {
		in, scheme := store.Of(m.From)
		if bucket, _, _ := strings.Cut(m.From[scheme:], "/"); m.NeedsCopy() && in != store.DBFS {
			buckets[bucket] = m
		}
	}
	return buckets
}

var (
	bucketOption = regexp.MustCompile(`(?i)buckets?([-_.]?(names?|in|out|input|output|src|source|dest|destination|target))?$`)
	bucketName   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]+[a-z0-9](/|$)`)
	numberOrFlag = regexp.MustCompile(`^([\d.]+|true|false|null|none)$`)
)

// isCalledBucket reports whether a word can be BUCKET or BUCKET/KEY, and has a name such as --bucket.
func (s setting) isCalledBucket() bool {
	if !bucketOption.MatchString(s.name) {
		return false
	}
	example := strings.ReplaceAll(s.value.Known, text.Hole, "any")
	return bucketName.MatchString(example) && !numberOrFlag.MatchString(example)
}

// isPlainURL reports whether a word is a URL in a store, and so cannot be a bare bucket:
// its scheme is none of the given buckets, and [setting.isCalledBucket] allows no colon.
func (s setting) isPlainURL(buckets map[string]leftover.Move) bool {
	in, _ := store.Of(s.value.Known)
	scheme, _, _ := strings.Cut(s.value.Known, "/")
	_, isBucket := buckets[scheme]
	return in != "" && !isBucket
}

// bareBuckets warns of each word in the receiver's settings that is BUCKET or BUCKET/KEY:
// for a bucket that is known to move, or under a name that calls it one.
func (s *storage) bareBuckets(to receiver, moving map[string]leftover.Move) (found dag.Diagnostics) {
	seen := map[string]bool{}
	for _, whole := range to.settings {
		for given := range whole.words() {
			if given.isPlainURL(moving) {
				continue
			}
			word := shown(given.value.Value())
			bucket, _, _ := strings.Cut(word, "/")
			part, isKnownToMove := moving[bucket]
			if seen[word] || !isKnownToMove && !given.isCalledBucket() {
				continue
			}
			seen[word] = true
			m, isMoved := s.newPlace(dag.Join(dag.String(s.likelyStore(part).Prefix()), given.value.Value()))
			if !isMoved || !m.NeedsCopy() {
				if word != bucket || !isKnownToMove {
					continue
				}
				m = part
			}
			n := to.task
			found = append(found, dag.Warningf(n.Pos, "bare-bucket", "task %q is given %s, which names the bucket of %s without a scheme and so is not mapped to %s", n.ID, word, m.From, m.To).At(n).
				WithRemedy("If the job makes a URL of it, let it take the whole URL instead, which puts that among the locations to copy. If it means something else, accept this with --allow bare-bucket."))
		}
	}
	return found
}

// likelyStore returns the store of a bucket that is named without a scheme, given the
// move of a part of it, if there is one.
func (s *storage) likelyStore(part leftover.Move) store.Store {
	if in, _ := store.Of(part.From); in != "" {
		return in
	}
	if len(s.moving) > 0 && s.moving[0] == store.GCS {
		return store.GCS
	}
	return store.S3
}

// A setting is a value that a program is given, under its name or the word before it.
type setting struct {
	name  string
	value text.Text
}

// words yields the values within a setting, each under the nearest name. It takes JSON,
// Java's options, command lines and lists alike: a value is what stands alone, or follows
// "=", ":" or an option, or a comma after another value. Other words are prose.
func (s setting) words() iter.Seq[setting] {
	return func(yield func(setting) bool) {
		known := s.value.Known
		tokens := tokensOf(known)
		punctuationAfter := func(i int) string {
			if i+1 == len(tokens) {
				return ""
			}
			return strings.Trim(known[tokens[i].end:tokens[i+1].start], " \t\r\n'\"\\[")
		}
		name, isValue := s.name, true
		for i, at := range tokens {
			word, next := known[at.start:at.end], punctuationAfter(i)
			isName := strings.HasPrefix(next, "=") || strings.HasPrefix(next, ":") || word[0] == '-'
			startsProse := i == 0 && len(tokens) > 1 && next == "" && !strings.Contains(word, "/")
			if isValue && !isName && !startsProse && !yield(setting{name, s.value.Slice(at.start, at.end)}) {
				return
			}
			if isName {
				name = word
			}
			isValue = isName || isValue && next == ","
		}
	}
}

// settings returns a job's own arguments, properties and variables.
func (j Job) settings(params text.Params) []setting {
	switch {
	case j.Spark != nil:
		return settingsOf(params, j.Spark.Args, j.Spark.Conf.Without("spark.app.name"), j.Spark.Env)
	case j.Hadoop != nil:
		return settingsOf(params, j.Hadoop.Args, j.Hadoop.Properties)
	case j.Hive != nil:
		return settingsOf(params, nil, j.Hive.Variables, j.Hive.Properties)
	case j.Shell != nil:
		return settingsOf(params, j.Shell.Args)
	}
	return nil
}

// settings returns a cluster's variables and properties, and the arguments of its scripts.
func (c Cluster) settings(params text.Params) []setting {
	given := settingsOf(params, nil, c.Env)
	for _, file := range c.Properties {
		properties, _ := file.Value.(dag.Dict)
		given = append(given, settingsOf(params, nil, properties.Without("spark.app.name"))...)
	}
	for _, action := range c.Bootstrap {
		given = append(given, settingsOf(params, action.Args)...)
	}
	return given
}

func settingsOf(params text.Params, arguments dag.List, named ...dag.Dict) (given []setting) {
	given = make([]setting, 0, len(arguments))
	before := ""
	for _, argument := range arguments {
		t := params.Text(argument)
		given = append(given, setting{before, t})
		before = t.Known
		if strings.ContainsAny(before, "=/") { // it is a value, or has one
			before = ""
		}
	}
	for _, entries := range named {
		for _, e := range entries {
			given = append(given, setting{e.Key, params.Text(e.Value)})
		}
	}
	return given
}
