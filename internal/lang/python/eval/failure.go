package eval

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// isSureToSucceed reports whether the call of a library's function that gave u does not
// raise. A try around any other call may be there to check its arguments.
func isSureToSucceed(u *Unknown, name string, a Args) bool {
	text, _ := a.Get(0, "").(Str)
	switch name {
	case "logging.getLogger", "datetime.timezone":
		return true
	case "datetime.timedelta", "pendulum.duration", "dateutil.relativedelta.relativedelta":
		lacksUnit := name == "datetime.timedelta" && (a.Get(-1, "months") != nil || a.Get(-1, "years") != nil)
		return !lacksUnit && !slices.ContainsFunc(a.values(), isNoNumber)
	case "datetime.datetime", "pendulum.datetime":
		naive := slices.DeleteFunc(slices.Clone(a.Named), func(n Named) bool { return n.Name == "tz" || n.Name == "tzinfo" })
		_, isValid := newMoment("datetime", Args{a.Pos, naive})
		return isValid
	case "pendulum.timezone", "pytz.timezone", "zoneinfo.ZoneInfo":
		area, _, _ := strings.Cut(string(text), "/") // we have no list of the places
		return slices.Contains(strings.Fields("UTC Africa America Asia Atlantic Australia Canada Etc Europe Indian Pacific US"), area)
	case "re.compile":
		_, err := syntax.Parse(string(text), syntax.Perl)
		return text != "" && err == nil
	}
	return u.moment != nil || u.release != nil
}

func isNoNumber(v Value) bool {
	_, isNumber := asFloat(v)
	return !isNumber
}
