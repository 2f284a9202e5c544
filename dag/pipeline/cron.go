package pipeline

import (
	"slices"
	"strconv"
	"strings"
)

// A cronField is the range of one of the five fields of a cron expression.
type cronField struct {
	min, max int
	names    string // further words that may stand for a number
}

// isCron reports whether text is a cron expression, so that a slip is found here
// and not by the scheduler.
func isCron(text string) bool {
	return slices.EqualFunc(strings.Fields(strings.ToLower(text)), []cronField{
		{0, 59, ""},
		{0, 23, ""},
		{1, 31, "l ?"},
		{1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
		{0, 7, "sun mon tue wed thu fri sat ? l0 l1 l2 l3 l4 l5 l6"},
	}, func(list string, f cronField) bool {
		return !slices.ContainsFunc(strings.Split(list, ","), func(term string) bool { return !f.allows(term) })
	})
}

// allows checks one term: "*", "5", "1-5", any of these with "/step", or "mon#2".
func (f cronField) allows(term string) bool {
	between := func(text string, low, high int) bool {
		n, err := strconv.ParseUint(text, 10, 16)
		return err == nil && low <= int(n) && int(n) <= high
	}
	isValue := func(text string) bool {
		return between(text, f.min, f.max) || slices.Contains(strings.Fields(f.names), text)
	}
	if day, week, ok := strings.Cut(term, "#"); ok {
		return f.max == 7 && isValue(day) && between(week, 1, 5)
	}
	span, step, stepped := strings.Cut(term, "/")
	first, last, ranged := strings.Cut(span, "-")
	return (!stepped || between(step, 1, f.max+1)) && (span == "*" || isValue(first) && (!ranged || isValue(last)))
}
