package sim

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// mayRun reports whether each word of a job's name, program and arguments occurs in
// a step. That tells steps apart without knowing how they are parsed.
func mayRun(job spark.Job, step dag.Value) bool {
	own := dag.List{job.Name}
	switch {
	case job.Spark != nil:
		own = slices.Concat(own, dag.List{job.Spark.File}, job.Spark.Args)
	case job.Hadoop != nil:
		own = append(own, job.Hadoop.Args...)
	}
	const usualWords = 32
	missing := slices.AppendSeq(make([]string, 0, usualWords), wordsOf(own))
	for word := range wordsOf(step) { // most steps have the job's words in order, which needs no index
		if len(missing) > 0 && word == missing[0] {
			missing = missing[1:]
		}
		if len(missing) == 0 {
			return true
		}
	}
	for range templating.Uses(step, "task", "ti", "task_instance") {
		return true // the job may have the id of the step's task written in
	}
	words := slices.Collect(wordsOf(step))
	places := map[string][]int{}
	for i, word := range words {
		places[word] = append(places[word], i)
	}
	return !slices.ContainsFunc(missing, func(word string) bool { return places[word] == nil && !isJoined(word, words, places) })
}

// isJoined reports whether a word is made of several that follow each other, as a
// shell makes one of quoted parts.
func isJoined(word string, words []string, places map[string][]int) bool {
	for length := 1; length < len(word); length++ {
		for _, at := range places[word[:length]] {
			rest := word
			for ; at < len(words) && rest != "" && strings.HasPrefix(rest, words[at]); at++ {
				rest = rest[len(words[at]):]
			}
			if rest == "" {
				return true
			}
		}
	}
	return false
}

// wordsOf yields the runs of letters and digits in the known text of v.
func wordsOf(v dag.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for part := range dag.Walk(v) {
			for word, rest := cutWord(spelling(part)); word != ""; word, rest = cutWord(rest) {
				if !yield(word) {
					return
				}
			}
		}
	}
}

// spelling returns the text of a string or a number, and otherwise "".
func spelling(v dag.Value) string {
	switch typed := v.(type) {
	case dag.String:
		return string(typed)
	case dag.Int, dag.Float:
		return text.Of(v).Known
	}
	return ""
}

// cutWord returns the first run of letters and digits in s, or "", and what follows it.
func cutWord(s string) (word, rest string) {
	start := len(s)
	for i, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			start = min(start, i)
		} else if start < i {
			return s[start:i], s[i:]
		}
	}
	return s[start:], ""
}
