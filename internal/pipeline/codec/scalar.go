package codec

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

const day = 24 * time.Hour

// formatDuration returns d in the largest unit that measures it exactly.
func formatDuration(d time.Duration) string {
	for _, name := range []string{"d", "h", "m", "s"} {
		if unit, _ := durationUnit(name); d%unit == 0 {
			return strconv.FormatInt(int64(d/unit), 10) + name
		}
	}
	return d.String()
}

func durationUnit(name string) (time.Duration, bool) {
	switch name {
	case "s", "sec", "second", "seconds":
		return time.Second, true
	case "m", "min", "minute", "minutes":
		return time.Minute, true
	case "h", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return day, true
	case "w", "week", "weeks":
		return 7 * day, true
	}
	return 0, false
}

// parseDuration reads what [time.ParseDuration] does, and a whole number of one
// unit up to weeks: "1d", "15 minutes". "1M" could be a month, and is refused.
func parseDuration(text string) (time.Duration, bool) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, true
	}
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	name := text[len(digits):]
	unit, known := durationUnit(strings.ToLower(name))
	count, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	d := time.Duration(count) * unit
	return d, known && name != "M" && err == nil && int64(d/unit) == count
}

// parseTime reads the unambiguous spellings of a time. One without a zone is UTC.
func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(strings.TrimSuffix(strings.ToUpper(text), " UTC"), " ", "T", 1)
	text = strings.ReplaceAll(text, "/", "-")
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", " Z07:00", " Z0700", ""} {
			if t, err := time.Parse("2006-1-2"+clock+zone, text); err == nil {
				return t.UTC(), true
			}
		}
	}
	return time.Time{}, false
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// Choose returns the choice that text spells, whatever its case and its
// punctuation between words: "X_Large" is "x-large".
func Choose(text string, choices []string) (string, bool) {
	bare := func(s string) string {
		return strings.Map(func(r rune) rune {
			if r == '-' || r == '_' || r == ' ' {
				return -1
			}
			return unicode.ToLower(r)
		}, s)
	}
	want := bare(text)
	switch want {
	case "==":
		want = "="
	case "<>":
		want = "!="
	}
	for _, choice := range choices {
		if bare(choice) == want {
			return choice, true
		}
	}
	return text, false
}
