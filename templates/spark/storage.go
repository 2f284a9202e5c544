package spark

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/charset"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/transform"
)

// A storage maps the locations within a text to their new places.
type storage struct {
	rules  []storageRule             // longest first
	bucket func(dag.Value) dag.Value // as in Platform
	moving []store.Store             // those whose locations get a default place
	err    error                     // what is wrong with the configuration
	moves  []leftover.Move           // those of the rules, for a bucket or a folder in a store
	params transform.Analysis[map[string]string]

	// The many locations of a DAG lie in a few buckets, so a pass remembers their default
	// places. The storage that all DAGs share has no memos.
	places      memo[dag.Value] // by the bucket's name
	shownPlaces memo[string]    // by the bucket's URL, as a report has them
}

// A storageRule is an entry of Config.Storage.
type storageRule struct {
	store store.Store
	from  text.Text // without a final slash, and in a store without the scheme
	to    dag.Value // without a final slash; nil to keep
}

func newStorage(entries map[string]string, bucket func(dag.Value) dag.Value, moving []store.Store) *storage {
	s := &storage{bucket: bucket, moving: moving}
	s.rules, s.err = storageRules(entries)
	s.params.Run = paramsOfOthers
	s.moves = s.configuredMoves()
	return s
}

// withMemos returns a copy of s for one pass.
func (s *storage) withMemos() *storage {
	own := *s
	own.places = memo[dag.Value]{}
	own.shownPlaces = memo[string]{}
	return &own
}

func storageRules(entries map[string]string) (rules []storageRule, err error) {
	seen := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(entries)) {
		rule, problem := newStorageRule(from, entries[from])
		key := fmt.Sprint(rule.store, " ", rule.from.Value())
		if other, twice := seen[key]; twice && problem == "" && entries[other] != entries[from] {
			problem = "is the same place as " + other
		}
		seen[key] = from
		if problem != "" {
			err = errors.Join(err, dag.Errorf(dag.Pos{}, "storage-config", "the storage entry %q %s", from, problem).
				WithRemedy(`Write entries such as "s3://bucket/prefix": "gs://other/prefix", or "s3://bucket": keep.`))
		}
		rules = append(rules, rule)
	}
	slices.SortStableFunc(rules, func(a, b storageRule) int { return cmp.Compare(len(b.from.Known), len(a.from.Known)) })
	return rules, err
}

func newStorageRule(from, to string) (rule storageRule, problem string) {
	isPlace := func(s string) bool {
		return strings.HasPrefix(s, "/") || strings.HasPrefix(s, "{{") || strings.Contains(s, ":/")
	}
	if !isPlace(from) || strings.Trim(from, "/") == "" {
		return rule, "is neither a URL nor a folder"
	}
	in, scheme := store.Of(from)
	prefix, err := templating.Split(dag.String(strings.TrimSuffix(from[scheme:], "/")), templating.Options{})
	rule = storageRule{store: in, from: text.Of(prefix)}
	switch {
	case err != nil:
		return rule, "has bad Jinja: " + err.Error()
	case strings.EqualFold(to, Keep):
		return rule, ""
	case !isPlace(to):
		return rule, "leads to " + dag.String(to).String() + ", which is neither a URL nor a folder"
	}
	if rule.to, err = templating.Split(dag.String(strings.TrimSuffix(to, "/")), templating.Options{}); err != nil {
		return rule, "has bad Jinja: " + err.Error()
	}
	return rule, ""
}

// homeOf returns the store in which a platform's default places lie.
func homeOf(bucket func(dag.Value) dag.Value) store.Store {
	if bucket == nil {
		return store.S3
	}
	home, _ := store.Of(text.Of(bucket(dag.String("bucket"))).Known)
	return home
}

// delimiters holds the characters that part a location from the text around it.
const delimiters = " \t\r\n=,;'\"`()[]{}<>|&#"

// matches reports whether the rule's prefix starts t and ends where a name does.
func (r storageRule) matches(t text.Text) bool {
	rest, ok := strings.CutPrefix(t.Known, r.from.Known)
	if !ok || r.from.Known != "" && rest != "" && !strings.Contains("/"+delimiters, rest[:1]) {
		return false
	}
	return slices.EqualFunc(r.from.Holes(), t.Holes()[:len(r.from.Holes())], func(a, b dag.Value) bool {
		x, named := text.Variable(a)
		y, _ := text.Variable(b)
		return named && x == y || dag.Equal(a, b)
	})
}

// place returns what takes the place of the first length bytes of t. The length
// is 0 if t starts with no location that has one, and the place is nil if it stays.
func (s *storage) place(t text.Text) (place dag.Value, length int) {
	if place, length, isCovered := s.configuredPlace(t); isCovered {
		return place, length
	}
	if in, _ := store.Of(t.Known); !slices.Contains(s.moving, in) {
		return nil, 0
	}
	return s.defaultPlace(t)
}

// configuredPlace returns the place that a rule gives the start of t, if one covers it.
func (s *storage) configuredPlace(t text.Text) (place dag.Value, length int, isCovered bool) {
	if len(s.rules) == 0 {
		return nil, 0, false
	}
	in, skip := store.Of(t.Known)
	for _, r := range s.rules {
		if in == "" { // a rule for a folder also covers its file: URL
			skip = 0
			if strings.HasPrefix(r.from.Known, "/") && strings.HasPrefix(t.Known, "file:///") {
				skip = len("file://")
			}
		}
		switch {
		case r.store != in || !r.matches(t.From(skip)):
		case r.from.Known == "" && r.to != nil:
			return dag.Join(r.to, dag.String("/")), skip, true
		default:
			return r.to, skip + len(r.from.Known), true
		}
	}
	return nil, 0, false
}

// isSettled reports whether the text t gets a new place, or an entry keeps it.
func (s *storage) isSettled(t text.Text) bool {
	_, length := s.place(t)
	return length > 0 || !dag.Equal(s.mapValue(t.Value()), t.Value())
}

var endsBucket = charset.Of("/ \t\r\n,;'\"`)]|&")

// defaultPlace is place for a URL that no rule covers.
func (s *storage) defaultPlace(t text.Text) (place dag.Value, length int) {
	in, skip := store.Of(t.Known)
	if in == store.DBFS { // it has no buckets, and becomes one
		return s.placeOfBucket(dag.String(in)), skip - len("/")
	}
	end := endsBucket.Next(t.Known, skip)
	name, isWhole := t.Slice(skip, end), true
	if in.HasContainers() {
		name, _, isWhole = name.Cut("@")
	}
	if name.Known == "" || !isWhole {
		return nil, 0
	}
	return s.places.of(name, func() dag.Value { return s.placeOfBucket(name.Value()) }), end
}

func (s *storage) placeOfBucket(name dag.Value) dag.Value {
	if s.bucket == nil {
		return dag.Join(dag.String(store.S3.Prefix()), name)
	}
	return s.bucket(name)
}

// precedesLocation holds the characters after which a location may start.
var precedesLocation = charset.Of(delimiters + ":")

// mapText returns t with each location in it mapped, or nil if none moves.
func (s *storage) mapText(t text.Text) dag.Value {
	if len(s.rules) == 0 && !store.MayOccurIn(t.Known) {
		return nil
	}
	const usualParts = 16
	parts := make([]dag.Value, 0, usualParts)
	rest := t // from the last place where a location may start
	for i := 0; i < len(t.Known); i++ {
		if i > 0 && !precedesLocation[t.Known[i-1]] || !s.mayStart(t.Known[i:]) {
			continue
		}
		rest = rest.From(len(rest.Known) - len(t.Known[i:]))
		if place, length := s.place(rest); place != nil {
			parts = append(t.Slice(0, i).AppendParts(parts), place)
			t = rest.From(length)
			i = 0
		} else if length > 0 {
			i += length - 1
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return dag.Join(t.AppendParts(parts)...)
}

func (s *storage) mayStart(known string) bool {
	in, _ := store.Of(known)
	return in != "" || slices.ContainsFunc(s.rules, func(r storageRule) bool {
		return r.store == "" && (strings.HasPrefix(known, r.from.Known) || strings.HasPrefix(known, "file://"+r.from.Known))
	})
}

// mapValue maps each text within v. It leaves the arguments of the user's
// functions alone, since those may well open the location where it was.
func (s *storage) mapValue(v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch typed := v.(type) {
		case dag.List, dag.Dict:
			return nil
		case dag.Call:
			if _, isVariable := text.Variable(v); isVariable {
				return cmp.Or(s.mapText(text.Of(v)), v)
			}
			if name := typed.Func.String(); name == "os.path.join" || name == "posixpath.join" || !dag.Equal(text.Default(v), v) {
				return nil
			}
		case dag.Expr:
			return s.mapCode(typed)
		case dag.String:
			return s.mapText(text.Of(v))
		case dag.Concat:
			parts := s.mapHoles(typed)
			return cmp.Or(s.mapText(text.Of(parts)), parts)
		}
		return v
	})
}

// mapHoles maps what lies within the unknown parts of a text. A Variable is left to
// mapText, since a rule for it may also cover the text that follows.
func (s *storage) mapHoles(parts dag.Concat) dag.Value {
	parts = slices.Clone(parts)
	for i, part := range parts {
		if _, isKnown := part.(dag.String); isKnown {
			continue
		}
		if _, isVariable := text.Variable(part); !isVariable {
			parts[i] = s.mapValue(part)
		}
	}
	return parts
}

// mapCode maps the locations that Jinja code spells out, as in
// {{ dag_run.conf.get("input", "s3://lake/raw") }}, if the new place is plain
// text that can stand within quotes.
func (s *storage) mapCode(e dag.Expr) dag.Value {
	if e.Lang != model.Jinja && e.Lang != model.JinjaTemplate {
		return e
	}
	e.Text = slices.Clone(e.Text)
	for i, code := range e.Text {
		mapped, plain := s.mapText(text.Of(dag.String(code))).(dag.String)
		if plain && punctuation(string(mapped)) == punctuation(code) {
			e.Text[i] = string(mapped)
		}
	}
	return e
}

// punctuation returns the characters of code that open or close something in Jinja.
func punctuation(code string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`'"\{}`, r) {
			return r
		}
		return -1
	}, code)
}

// stays reports whether a location, given without its scheme, is meant to be in its store.
func (s *storage) stays(in store.Store, location string) bool {
	for _, r := range s.rules {
		if r.store == in && r.matches(text.Of(dag.String(location))) {
			return r.to == nil
		}
	}
	return !slices.Contains(s.moving, in) || homeOf(s.bucket) == in || s.leadsTo(in, location)
}

// folders returns the mapping of the places outside the stores alone.
func (s *storage) folders() *storage {
	isInStore := func(r storageRule) bool { return r.store != "" }
	return &storage{rules: slices.DeleteFunc(slices.Clone(s.rules), isInStore)}
}

// movedEntry returns the longest entry that moves a location within t, or "".
func (s *storage) movedEntry(t text.Text) string {
	if s.mapText(t) == nil {
		return ""
	}
	for _, r := range s.rules {
		if alone := (storage{rules: []storageRule{r}}); alone.mapText(t) != nil {
			return shown(r.from.Value())
		}
	}
	return ""
}

// leadsTo reports whether a location lies in the new place of a rule.
func (s *storage) leadsTo(in store.Store, location string) bool {
	return slices.ContainsFunc(s.rules, func(r storageRule) bool {
		place := text.Of(r.to).Known + "/"
		to, skip := store.Of(place)
		return r.to != nil && to == in && strings.HasPrefix(location+"/", place[skip:])
	})
}
