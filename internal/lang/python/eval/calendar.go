package eval

import (
	"cmp"
	"strings"
	"time"
)

// A moment is the value of a date, a naive datetime or a timedelta made of whole
// numbers. Such an object stays an Unknown, so that it is written as the user
// wrote it, but what is asked of it can be answered.
type moment struct {
	kind    string // "date", "datetime" or "timedelta"
	seconds int64  // since 1970, or in all
}

const (
	day = 24 * 60 * 60
	// Python's years run from 1 to 9999. We leave out those with fewer than four digits.
	firstMoment, lastMoment = -30610224000, 253402300799
)

func momentOf(v Value) *moment {
	if u, ok := v.(*Unknown); ok {
		return u.moment
	}
	return nil
}

// withMoment returns u, marked as having the value m if that is within range.
func withMoment(u *Unknown, m moment) *Unknown {
	if firstMoment <= m.seconds && m.seconds <= lastMoment {
		u.moment, u.present = &m, m.kind != "timedelta" || m.seconds != 0
	}
	return u
}

// noteMoment marks the result of a call of the library's function with the given name.
func (t *Thread) noteMoment(u *Unknown, name string, a Args) {
	kind, isOurs := strings.CutPrefix(name, "datetime.")
	if !isOurs {
		return
	}
	if kind == "datetime.strptime" {
		kind, a = "datetime", t.strptime(a)
	}
	if kind == "datetime.fromisoformat" {
		kind, a = "datetime", fromISOFormat(a)
	}
	if m, ok := newMoment(kind, a); ok {
		withMoment(u, m)
	} else if isNoDay(kind, a) {
		t.Raise("ValueError", "the month or the day is out of range")
	}
}

// newMoment returns what calling a class of datetime gives, if that is a moment.
func newMoment(kind string, a Args) (m moment, ok bool) {
	var params []string
	switch kind {
	case "date":
		params = []string{"year", "month", "day"}
	case "datetime":
		params = []string{"year", "month", "day", "hour", "minute", "second"}
	case "timedelta":
		params = []string{"days", "seconds", "", "", "minutes", "hours", "weeks"}
	default:
		return m, false
	}
	var n [7]int
	given := 0
	for i, param := range params {
		if v, ok := a.Get(i, param).(Int); ok && param != "" && v == Int(int32(v)) {
			n[i] = int(v)
			given++
		}
	}
	if given != len(a.Pos)+len(a.Named) {
		return m, false
	}
	if kind == "timedelta" {
		return moment{kind, int64((n[0]+7*n[6])*day + n[1] + 60*n[4] + 3600*n[5])}, true
	}
	at := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, time.UTC)
	return moment{kind, at.Unix()}, n == [7]int{at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second()}
}

// isNoDay reports whether a call of date or datetime names a day that the calendar lacks.
func isNoDay(kind string, a Args) bool {
	var ymd []Value
	for i, param := range []string{"year", "month", "day"} {
		n, ok := a.Get(i, param).(Int)
		if !ok {
			return false
		}
		ymd = append(ymd, n)
	}
	_, exists := newMoment("date", Args{Pos: ymd})
	return !exists && (kind == "date" || kind == "datetime")
}

// calendarOp marks u, which is x op y, if that is a moment.
func calendarOp(u *Unknown, op string, x, y Value) *Unknown {
	a, b := momentOf(x), momentOf(y)
	if op != "-" && (a == nil || a.kind == "timedelta" && b != nil) {
		x, y, a, b = y, x, b, a
	}
	factor, scales := y.(Int)
	sign := int64(1)
	if op == "-" {
		sign = -1
	}
	switch {
	case a == nil:
	case op == "*" && scales && a.kind == "timedelta" && -1<<20 < factor && factor < 1<<20:
		withMoment(u, moment{a.kind, a.seconds * int64(factor)})
	case b == nil || op != "+" && op != "-":
	case b.kind == "timedelta" && (a.kind != "date" || b.seconds%day == 0):
		withMoment(u, moment{a.kind, a.seconds + sign*b.seconds})
	case a.kind == b.kind && op == "-":
		withMoment(u, moment{"timedelta", a.seconds - b.seconds})
	}
	return u
}

// compareMoments orders two values if they are moments of one kind.
func compareMoments(x, y Value) (order int, ok bool) {
	a, b := momentOf(x), momentOf(y)
	if a == nil || b == nil || a.kind != b.kind {
		return 0, false
	}
	return cmp.Compare(a.seconds, b.seconds), true
}

// momentAttr returns an attribute of a moment if we can tell more of it than a Formula, or else nil.
func (t *Thread) momentAttr(u *Unknown, name string) Value {
	m := u.moment
	at := time.Unix(m.seconds, 0).UTC()
	method := func(f function) Value { return &Builtin{Name: name, Self: u, Func: f} }
	constant := func(v Value) Value { return method(func(t *Thread, a Args) Value { t.Unpack(a, 0); return v }) }
	if m.kind == "timedelta" {
		switch name {
		case "days":
			return t.integerOp("//", Int(m.seconds), day)
		case "seconds":
			return t.integerOp("%", Int(m.seconds), day)
		case "total_seconds":
			return constant(Float(m.seconds))
		}
		return nil
	}
	switch name {
	case "year":
		return Int(at.Year())
	case "month":
		return Int(at.Month())
	case "day":
		return Int(at.Day())
	case "weekday":
		return constant(Int(at.Weekday()+6) % 7)
	case "isoformat":
		return constant(Str(strings.Replace(string(t.momentText(u)), " ", "T", 1)))
	case "strftime":
		return method(func(t *Thread, a Args) Value { return t.strftime(m, t.String(t.only(a), "the format")) })
	case "date":
		if m.kind == "datetime" {
			return method(func(t *Thread, a Args) Value {
				return withMoment(t.Defer(t.Formula("$.date", u), a, true), moment{"date", at.Truncate(day * time.Second).Unix()})
			})
		}
	case "hour":
		if m.kind == "datetime" {
			return Int(at.Hour())
		}
	}
	return nil
}

// momentText returns the str() of a date or a datetime, and "" for any other value.
func (t *Thread) momentText(v Value) Str {
	switch m := momentOf(v); {
	case m == nil || m.kind == "timedelta":
		return ""
	case m.kind == "date":
		return t.strftime(m, "%Y-%m-%d")
	default:
		return t.strftime(m, "%Y-%m-%d %H:%M:%S")
	}
}

// strftime knows the directives that do not depend on the locale.
func (t *Thread) strftime(m *moment, format string) Str {
	t.allocateText(2 * len(format))
	at := time.Unix(m.seconds, 0).UTC()
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			return Str(b.String())
		}
		i := strings.Index("YymdHMS%j", rest[:min(1, len(rest))])
		if i < 0 || rest == "" {
			t.Unsupported("this format of a date")
		}
		layouts := []string{"2006", "06", "01", "02", "15", "04", "05", "%", "002"}
		b.WriteString(at.Format(layouts[i]))
		format = rest[1:]
	}
}
