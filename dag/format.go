package dag

import (
	"strconv"
	"strings"
)

func (Null) String() string     { return "null" }
func (b Bool) String() string   { return strconv.FormatBool(bool(b)) }
func (i Int) String() string    { return strconv.FormatInt(int64(i), 10) }
func (f Float) String() string  { return strconv.FormatFloat(float64(f), 'g', -1, 64) }
func (s String) String() string { return strconv.Quote(string(s)) }
func (l List) String() string   { return "[" + strings.Join(formatItems(l), ", ") + "]" }
func (c Concat) String() string { return strings.Join(formatItems(c), " + ") }

func (d Dict) String() string {
	return "{" + strings.Join(formatEntries(d, ": "), ", ") + "}"
}

func (r Ref) String() string {
	s := r.Node + ".output"
	if r.Key != "" {
		s += "(" + strconv.Quote(r.Key) + ")"
	}
	for _, index := range r.Path {
		s += "[" + index.String() + "]"
	}
	return s
}

// String returns the symbol's qualified name.
func (s Symbol) String() string {
	if s.Module == "" {
		return strings.Trim(s.Name, ".")
	}
	return strings.Trim(s.Module+"."+s.Name, ".")
}

func (c Call) String() string {
	args := append(formatItems(c.Args), formatEntries(c.Kwargs, "=")...)
	return c.Func.Name + "(" + strings.Join(args, ", ") + ")"
}

func (e Expr) String() string {
	var b strings.Builder
	for i, text := range e.Text {
		b.WriteString(text)
		if i < len(e.Holes) {
			b.WriteString(e.Holes[i].String())
		}
	}
	return e.Lang + "(" + b.String() + ")"
}

func formatItems(values []Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return texts
}

func formatEntries(d Dict, separator string) []string {
	texts := make([]string, len(d))
	for i, e := range d {
		texts[i] = e.Key + separator + e.Value.String()
	}
	return texts
}
