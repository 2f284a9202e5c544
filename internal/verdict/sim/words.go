package sim

import (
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
	for range templating.Uses(step, "task", "ti", "task_instance") {
		return true // the job may have the id of the step's task written in
	}
	own := dag.List{job.Name}
	switch {
	case job.Spark != nil:
		own = slices.Concat(own, dag.List{job.Spark.File}, job.Spark.Args)
	case job.Hadoop != nil:
		own = append(own, job.Hadoop.Args...)
	}
	words := wordsOf(step)
	places := map[string][]int{}
	for i, word := range words {
		places[word] = append(places[word], i)
	}
	return !slices.ContainsFunc(wordsOf(own), func(word string) bool { return places[word] == nil && !isJoined(word, words, places) })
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

// wordsOf returns the runs of letters and digits in the known text of v.
func wordsOf(v dag.Value) (words []string) {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for part := range dag.Walk(v) {
		switch part := part.(type) {
		case dag.String:
			words = slices.AppendSeq(words, strings.FieldsFuncSeq(string(part), separates))
		case dag.Int, dag.Float:
			words = slices.AppendSeq(words, strings.FieldsFuncSeq(text.Of(part).Known, separates))
		}
	}
	return words
}
