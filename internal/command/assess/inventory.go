package assess

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/message/secret"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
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
	// settingForm finds a flag of a command line, or an entry of JSON, YAML or AWS's shorthand.
	settingForm = regexp.MustCompile(`(?:--([\w-]+)[ =]+|\b(\w+)["']?[ \t]*[:=][ \t]*)\[?["']?((?:` + computed + `|[\w.:/*-])+(?:,\w+://[\w./-]+)*)?`)
	storeForm   = regexp.MustCompile(`s3|gcs`)
)

// kindOfKey returns what the value of an argument or an entry is, if its key tells.
func kindOfKey(outer, key string) (kind, bool) {
	plain := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
	switch {
	case strings.HasSuffix(plain, "instancetype"), strings.HasSuffix(plain, "machinetype"), plain == "machinetypeuri", strings.HasSuffix(plain, "nodetypeid"):
		return machine, true
	case plain == "releaselabel", plain == "sparkversion", plain == "imageversion":
		return release, true
	case outer == "ScriptBootstrapAction" && key == "Path", plain == "executablefile", plain == "initactionsuris", plain == "initializationactions":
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
	if f.runsSpark && strings.ContainsAny(s, " \n\"") {
		f.addSettings(s)
	}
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

// addSettings adds those of a command, or of a template file.
func (f *findings) addSettings(text string) {
	outer := ""
	if strings.Contains(strings.ToLower(text), "bootstrap") {
		outer = "ScriptBootstrapAction"
	}
	for {
		at := settingForm.FindStringSubmatchIndex(text)
		if at == nil {
			return
		}
		key := string(settingForm.ExpandString(nil, "$1$2", text, at))
		values := string(settingForm.ExpandString(nil, "$3", text, at))
		for value := range strings.SplitSeq(values, ",") {
			if !strings.ContainsAny(value, `"'`) && !handsOn(value) { // a mapping, or a field of a format
				f.addEntry(outer, key, value)
			}
		}
		text = text[at[1]-len(values):] // they may hold settings in their turn
	}
}

// addEntry adds what a text is by its key.
func (f *findings) addEntry(outer, key, value string) {
	k, ok := kindOfKey(outer, key)
	switch {
	case !ok || value == unknown:
	case !strings.ContainsAny(value, "0123456789/.{"): // such as "None", or a word of prose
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

func (f *findings) addNames(r usage.Names) {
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
		for _, e := range arguments {
			if namesBucket(e.Key) {
				f.addBucket(strings.Join(n.Class.Lineage(), " "), e.Key, spellValue(e.Value))
			}
		}
	}
}

func namesBucket(key string) bool {
	plain := strings.ToLower(strings.ReplaceAll(key, "_", ""))
	return strings.HasSuffix(plain, "bucket") || strings.HasSuffix(plain, "bucketname")
}

// addBucket adds one that is given by its bare name, if the key or the name of what takes it tells its store.
func (f *findings) addBucket(taker, key, name string) {
	taker = strings.ToLower(taker)
	store := storeForm.FindString(strings.ToLower(key) + " " + taker)
	isDataprocs := slices.Contains([]string{"storage_bucket", "config_bucket", "temp_bucket", "staging_bucket"}, key)
	switch {
	case strings.Contains(name, "://"):
	case store == "s3", store == "" && (strings.Contains(taker, "amazon") || strings.Contains(taker, "boto")):
		f.addText("s3://" + name)
	case store == "gcs", strings.Contains(taker, "google"), isDataprocs:
		f.addText("gs://" + name)
	case key == "Bucket":
		f.addText("s3://" + name)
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
	if outer != "" && namesBucket(key) {
		f.addBucket("", key, spelled)
	}
}

// unknown stands for a part of a text that has no name.
const unknown = usage.Unknown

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
