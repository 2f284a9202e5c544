package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// timeZone returns the zone that Airflow takes from a start date, or nil if that
// is not known. A date without one is in the zone of Airflow's configuration.
func (w *writer) timeZone(start dag.Value) dag.Value {
	var zone dag.Value
	var implied dag.Value = symbolOf("airflow.settings.TIMEZONE")
	for v := range dag.Walk(w.resolve(start)) {
		switch v := w.resolve(v).(type) {
		case dag.Symbol:
			if v.Module == "" && zone == nil {
				return nil
			}
		case dag.String:
			if dag.Equal(v, start) {
				return nil
			}
		case dag.Expr:
			if source := strings.Join(v.Text, ""); strings.Contains(source, "tz") || strings.Contains(source, "timezone") || strings.Contains(source, "localize") {
				return nil
			}
		case dag.Call:
			given, known := zoneOf(v)
			if name := v.Func.String(); name == "pendulum.datetime" || name == "pendulum.parse" || strings.HasSuffix(name, ".utcnow") && root(name) != "datetime" {
				implied = dag.String("UTC")
			} else if root(name) == "pendulum" && given == nil && zone == nil && name != "pendulum.duration" {
				return nil // it may be the machine's zone
			}
			if !known && zone == nil {
				return nil
			}
			if given != nil && zone == nil {
				zone = w.zoneName(given)
				if zone == nil {
					return nil
				}
			}
		}
	}
	if zone == nil {
		return implied
	}
	return zone
}

// zoneOf returns the time zone that a call to a function of dates is given.
func zoneOf(c dag.Call) (zone dag.Value, known bool) {
	name := c.Func.String()
	if !slices.Contains([]string{"datetime", "pendulum", "dateutil"}, root(name)) && !strings.HasSuffix(name, ".days_ago") && !strings.Contains(name, ".timezone.") {
		return nil, false
	}
	for _, key := range []string{"tz", "tzinfo"} {
		if zone := c.Kwargs.Get(key); zone != nil {
			return zone, true
		}
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "now", "today", "yesterday", "tomorrow":
		if len(c.Args) > 0 {
			return c.Args[0], true
		}
	case "parse", "fromisoformat", "make_aware", "instance":
		date, _ := append(slices.Clip(c.Args), nil)[0].(dag.String)
		return nil, date != "" && len(date) <= len("2006-01-02T15:04:05")
	}
	return nil, len(c.Args) < 8 // the eighth argument of datetime is its zone
}

// zoneName returns what a timetable accepts for a time zone, or nil.
func (w *writer) zoneName(zone dag.Value) dag.Value {
	switch known := w.resolve(zone).(type) {
	case dag.String:
		return known
	case dag.Symbol:
		if known.Module != "" && strings.EqualFold(known.Name[strings.LastIndexByte(known.Name, '.')+1:], "utc") {
			return dag.String("UTC")
		}
	case dag.Call:
		makers := []string{"pendulum.timezone", "pendulum.tz.timezone", "pytz.timezone", "zoneinfo.ZoneInfo", "dateutil.tz.gettz"}
		if slices.Contains(makers, known.Func.String()) && len(known.Args) == 1 {
			return known.Args[0]
		}
	}
	return nil
}
