package assess

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/convert"
	"github.com/dagmorph/dagmorph/internal/secret"
	"github.com/dagmorph/dagmorph/internal/usage"
)

// This file lists what the DAGs use outside themselves.

type kind int

const (
	location kind = iota
	variable
	connection
	machine
	release // of a platform, such as emr-6.15.0
	bootstrap
)

// An item is one thing in use. A part of its name that is computed stands in braces.
type item struct {
	kind kind
	name string
}

func (it item) isComputed() bool { return strings.Contains(it.name, "{") }

// An inventory holds, for each item, how many DAG files use it.
type inventory map[item]int

func (inv inventory) add(f findings) {
	for it := range f.items {
		inv[it]++
	}
}

// of returns the items of a kind, the known ones before the computed, and the most used first.
func (inv inventory) of(k kind) []item {
	items := slices.DeleteFunc(slices.Collect(maps.Keys(inv)), func(it item) bool { return it.kind != k })
	rank := func(it item) int { return min(strings.Count(it.name, "{"), 1) }
	slices.SortFunc(items, func(a, b item) int { return cmp.Or(rank(a)-rank(b), inv[b]-inv[a], cmp.Compare(a.name, b.name)) })
	return items
}

// findings holds the items of one DAG file.
type findings struct {
	runsSpark bool // or else a machine is for other work
	items     map[item]bool
}

// computed matches a part of a text that is known only later.
const computed = `\{\{.*?\}\}|\{[^{}]+\}`

var (
	// bucketForm passes over a login, whose password may hold any mark.
	bucketForm  = regexp.MustCompile(`(?i)\b(s3[an]?|gs|abfss?|wasbs?)://(?:[^\s/:@]*:[^\s@]*@)?((?:` + computed + `|[\w.@-])+)([{%*]?)`)
	machineForm = regexp.MustCompile(`^([a-z]\d[a-z\d-]*\.(\d*xlarge|large|medium|metal)|[a-z]\d[a-z]?-(standard|highmem|highcpu)-\d+|Standard_[A-Z]+\d+\w*)$`)
	releaseForm = regexp.MustCompile(`^emr-\d+\.\d+\.\d+(-latest)?$`)
)

// kindOfKey returns what the value of an argument or an entry is, if its key tells.
func kindOfKey(outer, key string) (kind, bool) {
	plain := strings.ToLower(strings.ReplaceAll(key, "_", ""))
	switch {
	case strings.HasSuffix(plain, "instancetype"), strings.HasSuffix(plain, "machinetype"), plain == "machinetypeuri", strings.HasSuffix(plain, "nodetypeid"):
		return machine, true
	case plain == "releaselabel", plain == "sparkversion", plain == "imageversion":
		return release, true
	case outer == "ScriptBootstrapAction" && key == "Path", plain == "executablefile", plain == "initactionsuris":
		return bootstrap, true
	}
	return 0, false
}

func (f *findings) add(k kind, name string) {
	isOfCluster := k == machine || k == release || k == bootstrap
	if name == "" || isOfCluster && !f.runsSpark {
		return
	}
	if f.items == nil {
		f.items = map[item]bool{}
	}
	f.items[item{k, secret.Mask(name)}] = true
}

// addText adds what a text shows by its form.
func (f *findings) addText(s string) {
	switch {
	case strings.Contains(s, "://"):
		for _, parts := range bucketForm.FindAllStringSubmatch(secret.Mask(s), -1) {
			scheme, bucket, isCutShort := strings.ToLower(parts[1]), strings.TrimRight(parts[2], "."), parts[3] != ""
			if strings.HasPrefix(scheme, "s3") {
				scheme = "s3"
			}
			if bucket != "" && bucket != unknown && !isCutShort {
				f.add(location, scheme+"://"+bucket)
			}
		}
	case machineForm.MatchString(s):
		f.add(machine, s)
	case releaseForm.MatchString(s):
		f.add(release, s)
	}
}

// addEntry adds what a text is by its key.
func (f *findings) addEntry(outer, key, value string) {
	k, ok := kindOfKey(outer, key)
	switch {
	case !ok || value == "" || value == unknown:
	case k == machine:
		f.add(k, value[strings.LastIndexByte(value, '/')+1:])
	case k == release && strings.HasPrefix(strings.ToLower(key), "image"):
		f.add(k, "dataproc-"+value)
	case k == bootstrap:
		path, _, _ := strings.Cut(value, "?") // a signed URL is a secret
		f.add(k, path)
	default:
		f.add(k, value)
	}
}

func (f *findings) addNames(r convert.Requirements) {
	for _, name := range slices.Concat(r.Variables, r.OptionalVariables) {
		f.add(variable, name)
	}
	for _, name := range r.Connections {
		f.add(connection, name)
	}
}

func (f *findings) addGraph(g *dag.Graph) {
	f.addValue("", "", dag.Redact(g.Header().Attrs))
	for _, n := range g.Nodes() {
		arguments := dag.Redact(n.Attrs).(dag.Dict)
		f.addValue("", "", arguments)
		if slices.ContainsFunc(n.Class.Lineage(), usage.IsAWS) {
			f.addBuckets(arguments)
		}
	}
}

// addBuckets adds those that an operator for AWS is given by their bare names.
func (f *findings) addBuckets(arguments dag.Dict) {
	for _, e := range arguments {
		isBucket := strings.HasSuffix(e.Key, "bucket") || strings.HasSuffix(e.Key, "bucket_name")
		if name := spellValue(e.Value); isBucket && !strings.Contains(name, "://") {
			f.addText("s3://" + name)
		}
	}
}

// addValue goes through the value of a key, within that of an outer one.
func (f *findings) addValue(outer, key string, v dag.Value) {
	switch v := v.(type) {
	case dag.Dict:
		for _, e := range v {
			if !usage.IsProse(e.Key) {
				f.addValue(key, e.Key, e.Value)
			}
		}
		return
	case dag.List:
		for _, element := range v {
			f.addValue(outer, key, element)
		}
		return
	case dag.Call:
		f.addValue("", "", dag.List{dag.List(v.Args), v.Kwargs})
	case dag.Expr:
		f.addValue("", "", dag.List(v.Holes))
		for _, code := range v.Text {
			f.addText(code)
		}
	}
	spelled := spellValue(v)
	f.addText(spelled)
	f.addEntry(outer, key, spelled)
}

// unknown stands for a part of a text that has no name.
const unknown = "{…}"

// spellValue returns the text of a value. Of a part that is computed it shows at most a name.
func spellValue(v dag.Value) string {
	if name, ok := text.Variable(v); ok {
		return "{{ var.value." + name + " }}"
	}
	if name, ok := text.Param(v); ok {
		return "{{ params." + name + " }}"
	}
	switch v := v.(type) {
	case dag.String:
		return string(v)
	case dag.Concat:
		var whole strings.Builder
		for _, part := range v {
			whole.WriteString(spellValue(part))
		}
		return whole.String()
	case dag.Symbol:
		return "{" + v.Name + "}"
	case dag.Ref, dag.Call, dag.Expr:
		return unknown
	}
	return ""
}
