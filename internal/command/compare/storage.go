package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A storage follows the locations of the old side to the new. One that the
// configuration does not name may stay, or go to a bucket of the same name elsewhere.
// All jobs must then agree on that, since one reads what another has written.
type storage struct {
	rules []rule // longest first
	// mayMove is false where both sides run on the same service of one cloud.
	mayMove bool
	// places holds, by old bucket, the first user of each of its new places.
	places map[string][]user
	// staying holds the locations that tasks of the user's name on both sides.
	staying []user
	// bare holds, by word, the first job of the new side that is given it. It may be a bucket's name.
	bare map[string]user
}

// A rule is an entry of the configuration, in the spelling of a [speller].
type rule struct{ from, to string }

// A move is that of a bucket, or of the prefix in a rule.
type move struct{ from, to string }

func (m move) goesElsewhere() bool { return m.from != m.to }

// A user is some work with a location in it.
type user struct {
	move
	dag, title string
	// readsData says that it is a job or a sensor, and no task of the user's own.
	readsData bool
	places    both[*Place]
}

func newStorage(entries map[string]string) *storage {
	s := &storage{places: map[string][]user{}, bare: map[string]user{}}
	for from, to := range entries {
		if strings.EqualFold(to, spark.Keep) {
			to = from
		}
		s.rules = append(s.rules, rule{spellPlace(from), spellPlace(to)})
	}
	slices.SortFunc(s.rules, func(a, b rule) int { return cmp.Or(len(b.from)-len(a.from), cmp.Compare(a.from, b.from)) })
	return s
}

// spellPlace spells one of the configuration, without its final slash.
func spellPlace(place string) string {
	if strings.HasSuffix(place, "/") && !strings.HasSuffix(place, "://") {
		place = place[:len(place)-1]
	}
	split, _ := templating.Split(dag.String(place), templating.Options{}) // loading the configuration has checked it
	return usualSchemes(strings.Trim(speller{}.spell(split), quote))
}

// usualSchemes returns a text with one scheme for each store, as s3 for s3a.
func usualSchemes(text string) string {
	var b strings.Builder
	at := 0
	for _, m := range store.Find(text) {
		b.WriteString(text[at:m.Start] + m.Store.Prefix())
		at = m.Path
	}
	return b.String() + text[at:]
}

// follow reports whether two spelled values are the same but for the moves.
func (s *storage) follow(was, is string) (moves []move, same bool) {
	was = usualSchemes(was)
	is = usualSchemes(is)
	for startsWord := true; was != "" && is != ""; {
		if m, found := s.moveAt(was, is); startsWord && found {
			if !strings.HasPrefix(is, m.to) {
				return nil, false
			}
			moves = append(moves, m)
			was = was[len(m.from):]
			is = is[len(m.to):]
			startsWord = false
			continue
		}
		if was[0] != is[0] {
			return nil, false
		}
		startsWord = !isNamePart(was[0]) && was[0] != '/'
		was, is = was[1:], is[1:]
	}
	return moves, was == is
}

func isNamePart(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.' || c >= 0x80
}

// startsWith reports whether a text starts with a place, to the end of a name.
func startsWith(text, place string) bool {
	rest, found := strings.CutPrefix(text, place)
	return found && (rest == "" || strings.HasSuffix(place, "/") || !isNamePart(rest[0]) && rest[:1] != begin)
}

// moveAt returns the move of the location that starts the old text, if one does. The
// new text decides among the places to which it may have gone.
func (s *storage) moveAt(was, is string) (move, bool) {
	for _, r := range s.rules {
		if !startsWith(was, r.from) {
			continue
		}
		if strings.HasSuffix(r.from, "://") && !strings.HasSuffix(r.to, "://") { // a folder for all buckets
			r.to += "/"
		}
		if !startsWith(is, r.to) && startsWith(is, r.from) {
			r.to = r.from // which only a task of the user's may do
		}
		return move(r), true
	}
	old, found := bucketAt(was)
	if !found {
		return move{}, false
	}
	stays := move{old.head, old.head}
	if now, found := bucketAt(is); found {
		hasSameName := now.name == old.name || now.store.HasContainers() && isContainerFor(old.name, now.name)
		isElsewhere := s.mayMove && now.store != old.store
		// A sensor on Azure names no account, and looks in that of its connection.
		lacksAccount := now.store == old.store && (now.account == "") != (old.account == "")
		if hasSameName && (isElsewhere || lacksAccount) {
			return move{old.head, now.head}, true
		}
		return stays, true
	}
	if root, _, found := strings.Cut(is, "/"+old.name); found && s.mayMove && onDisk.MatchString(root) {
		return move{old.head, root + "/" + old.name}, true
	}
	return stays, true
}

// isContainerFor reports whether a container has a bucket's name. It can have no dots, so a template may replace those.
func isContainerFor(bucket, container string) bool {
	container = strings.ReplaceAll(container, " "+tidy("| replace('.', '-')"), "")
	return strings.ReplaceAll(container, ".", "-") == strings.ReplaceAll(bucket, ".", "-")
}

const (
	unknownPart = begin + `(?:[^` + begin + end + `]|` + begin + `[^` + end + `]*` + end + `)*` + end
	nameOrPart  = `(?:[\w.-]|` + unknownPart + `)+`
)

var (
	authority = regexp.MustCompile(`^(` + nameOrPart + `)(?:@(` + nameOrPart + `))?`)
	onDisk    = regexp.MustCompile(`^file://(?:[\w./-]|` + unknownPart + `)*$`)
)

// A bucket is the start of a URL.
type bucket struct {
	store         store.Store
	name, account string
	head          string // all of it, as it is spelled
}

func bucketAt(text string) (b bucket, found bool) {
	s, length := store.Of(text)
	if s == "" {
		return b, false
	}
	if s == store.DBFS {
		return bucket{store: s, name: "dbfs", head: strings.TrimSuffix(text[:length], "/")}, true
	}
	parts := authority.FindStringSubmatch(text[length:])
	if parts == nil {
		return b, false
	}
	return bucket{s, parts[1], parts[2], text[:length] + parts[0]}, true
}

// record notes where some work has its locations. Unless it isBound to the jobs' data, it may leave them where they were.
func (s *storage) record(u user, isBound bool) {
	if !isBound && !u.goesElsewhere() {
		s.staying = append(s.staying, u)
	} else if !slices.ContainsFunc(s.places[u.from], func(other user) bool { return isOnePlace(u.to, other.to) }) {
		s.places[u.from] = append(s.places[u.from], u)
	}
}

// recordWords notes the arguments of a job, less any "--name=" before them.
func (s *storage) recordWords(u user, arguments dag.List) {
	for _, argument := range arguments {
		written, _ := argument.(dag.String)
		word := string(written[strings.LastIndexByte(string(written), '=')+1:])
		if _, isTaken := s.bare[word]; !isTaken {
			s.bare[word] = u
		}
	}
}

// isOnePlace reports whether two are the same, or may be if one of them names no account.
func isOnePlace(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+"@") || strings.HasPrefix(b, a+"@")
}

// configured returns the place that the configuration gives for the start of a move, or "".
func (s *storage) configured(from string) string {
	if i := slices.IndexFunc(s.rules, func(r rule) bool { return r.from == from }); i >= 0 {
		return s.rules[i].to
	}
	return ""
}

// findings tells where the buckets have gone, and who has them elsewhere.
func (s *storage) findings() (found []Finding) {
	plain := strings.NewReplacer(begin, "", end, "").Replace
	add := func(u user, d dag.Diagnostic) {
		found = append(found, Finding{Diagnostic: d, DAG: u.dag, Places: u.places})
	}
	moved := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(s.places)) {
		users, to := s.places[from], s.configured(from)
		first := users[max(slices.IndexFunc(users, func(u user) bool { return u.to != from }), 0)]
		if to == "" {
			to = first.to
			if !isOnePlace(from, to) {
				found = append(found, Finding{Diagnostic: dag.Notef(dag.Pos{}, "storage-moved", "%s is taken to have moved to %s", plain(from), plain(to))})
			}
		}
		if !isOnePlace(from, to) {
			moved[from] = to
			b, _ := bucketAt(from)
			if u, isGiven := s.bare[b.name]; isGiven && b.name != "" {
				add(u, dag.Notef(dag.Pos{}, "storage-moved", "%s is given %s without a scheme, so its own code must know that %s has moved to %s", u.title, b.name, plain(from), plain(to)))
			}
		}
		for _, u := range users {
			if !isOnePlace(strings.TrimSuffix(u.to, "/"), strings.TrimSuffix(to, "/")) {
				add(u, dag.Errorf(dag.Pos{}, "storage-differs", "%s has %s in NEW, where the new place of %s is %s", u.title, plain(u.to), plain(from), plain(to)).
					WithRemedy("Use one place everywhere. If a part of the bucket stays or goes elsewhere, say so under storage in the file of --config."))
			}
		}
	}
	for _, u := range s.staying {
		if to := moved[u.from]; to != "" {
			delete(moved, u.from)
			add(u, dag.Notef(dag.Pos{}, "storage-moved", "%s still names %s, which for the jobs has moved to %s", u.title, plain(u.from), plain(to)))
		}
	}
	return found
}
