package usage

import (
	"iter"
	"strings"
)

// Locations yields each location on S3 that a text names, without its scheme.
func Locations(text string) iter.Seq[string] {
	const longest = 2048 // above the length of a bucket and a key together
	return func(yield func(string) bool) {
		for {
			before, after, found := strings.Cut(text, "://")
			if !found {
				return
			}
			text = after
			if !endsInS3(before) {
				continue
			}
			location := after[:min(len(after), longest)]
			if end := strings.IndexAny(location, " \t\n,;'\"`)]|&?{"); end >= 0 {
				location = location[:end]
			}
			withoutPassword := location[strings.LastIndexByte(location, '@')+1:]
			if !yield(withoutPassword) {
				return
			}
		}
	}
}

func endsInS3(text string) bool {
	for _, scheme := range [...]string{"s3", "s3a", "s3n"} {
		start := len(text) - len(scheme)
		if start >= 0 && strings.EqualFold(text[start:], scheme) {
			return start == 0 || !isLetter(text[start-1])
		}
	}
	return false
}
