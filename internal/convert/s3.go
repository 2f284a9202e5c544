package convert

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
	"github.com/dagmorph/dagmorph/internal/textfile"
)

// An s3Search finds the locations on S3 that an output still names, and that the
// configuration does not say to keep. It reports each bucket once.
type s3Search struct {
	*Template
	reported, inGraph map[string]bool // by bucket
	found             dag.Diagnostics
}

// findS3 searches a file's rewritten DAGs, and then the user's code in its output.
func (c *conversion) findS3(ctx context.Context, f *File, graphs []*dag.Graph, output string) dag.Diagnostics {
	if start, _ := s3Scheme(output); start < 0 || !c.Template.leavesEMR {
		return nil
	}
	s := s3Search{Template: c.Template, reported: map[string]bool{}, inGraph: map[string]bool{}}
	for _, g := range graphs {
		params, _ := g.Header().Attrs.Get("params").(dag.Dict)
		for _, p := range params {
			if !f.mappedParams[[2]string{g.Header().Name, p.Key}] {
				s.searchNode(dag.Node{Attrs: dag.Dict{{Key: "params", Value: p.Value}}, Pos: g.Header().Pos})
				continue
			}
			for bucket := range s3Locations(p.Value.String()) {
				s.inGraph[bucket] = true
			}
		}
		for _, n := range g.Nodes() {
			s.searchNode(n)
		}
	}
	for bucket := range s3Locations(output) {
		if bucket != "" && !s.inGraph[bucket] { // only now is parsing the output worth its time
			s.searchCode(ctx, output, c.s3Locator(f))
			break
		}
	}
	return s.found
}

// s3Locator returns a function that tells where a file's source first names a
// location, or else its bucket.
func (c *conversion) s3Locator(f *File) func(bucket, location string) dag.Pos {
	data, _ := f.source.read(c.fileSize())
	rest, _ := textfile.Decode(data)
	byBucket, byLocation := map[string]dag.Pos{}, map[string]dag.Pos{}
	pos := f.source.pos()
	pos.Line, pos.Column = 1, 1
	for bucket, location := range s3Locations(rest) {
		_, end := s3Scheme(rest)
		for _, r := range rest[:end] {
			pos.Column++
			if r == '\n' {
				pos.Line, pos.Column = pos.Line+1, 1
			}
		}
		rest = rest[end:]
		colon := pos
		colon.Column -= len("://")
		byBucket[bucket] = cmp.Or(byBucket[bucket], colon)
		byLocation[location] = cmp.Or(byLocation[location], colon)
	}
	return func(bucket, location string) dag.Pos {
		return cmp.Or(byLocation[location], byBucket[bucket], f.source.pos())
	}
}

// noteMappedParams records the parameters of a source DAG that only replaced tasks
// use. Those tasks have their locations mapped, even where the default is not.
func (f *File) noteMappedParams(source *dag.Graph, dagID string, replaced map[string]bool) {
	if source.Header().Attrs.Get("params") == nil {
		return
	}
	if f.mappedParams == nil {
		f.mappedParams = map[[2]string]bool{}
	}
	for _, n := range source.Nodes() {
		for name := range text.ParamsIn(n.Attrs) {
			mapped, seen := f.mappedParams[[2]string{dagID, name}]
			f.mappedParams[[2]string{dagID, name}] = replaced[n.ID] && (mapped || !seen)
		}
	}
}

func (s *s3Search) searchNode(n dag.Node) {
	search := func(text string) {
		for bucket, location := range s3Locations(text) {
			if s.inGraph[bucket] = true; s.isNews(bucket, location) {
				user := "a parameter of the DAG"
				if n.ID != "" {
					user = fmt.Sprintf("task %q", n.ID)
				}
				s.found = append(s.found, unmappedS3(n.Pos, user, bucket).At(n))
			}
		}
	}
	for _, e := range n.Attrs {
		if isProse(e.Key) {
			continue
		}
		for v := range dag.Walk(e.Value) {
			switch v := v.(type) {
			case dag.String:
				search(string(v))
			case dag.Expr:
				for _, text := range v.Text {
					search(text)
				}
			}
		}
	}
}

// searchCode reports the buckets that only the strings of the output's functions
// and constants name, each where the source first does.
func (s *s3Search) searchCode(ctx context.Context, output string, locate func(bucket, location string) dag.Pos) {
	module, err := syntax.Parse(ctx, []byte(output), syntax.Limits{Size: syntax.AnySize})
	if err != nil {
		return
	}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ExprStmt:
			_, isDocstring := n.X.(*syntax.String)
			return !isDocstring
		case *syntax.Keyword:
			return !isProse(n.Name)
		case *syntax.String:
			for bucket, location := range s3Locations(n.Value) {
				if bucket != "" && !s.inGraph[bucket] && s.isNews(bucket, location) {
					s.found = append(s.found, unmappedS3(locate(bucket, location), "the file's code", bucket))
				}
			}
		}
		return true
	}
	for _, statement := range module.Body {
		syntax.Inspect(statement, visit)
	}
}

// isProse reports whether an argument only documents a task or a DAG.
func isProse(argument string) bool {
	return argument == "doc" || argument == "description" || strings.HasPrefix(argument, "doc_")
}

func (s *s3Search) isNews(bucket, location string) bool {
	news := !s.reported[bucket] && !s.keeps(location)
	s.reported[bucket] = s.reported[bucket] || news
	return news
}

func unmappedS3(pos dag.Pos, user, bucket string) dag.Diagnostic {
	place := "s3://" + bucket
	d := dag.Warningf(pos, "unmapped-s3", "%s still names %s", user, place)
	if bucket == "" {
		d.Message += "..."
	}
	return d.WithRemedy("The configuration's storage key moves the locations of Spark tasks; change any other in the source. If it is to stay, add %q: keep there.", place)
}

// s3Locations yields the bucket of each location in text, and the location without
// its scheme.
func s3Locations(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for start, end := s3Scheme(text); start >= 0; start, end = s3Scheme(text) {
			text = text[end:]
			location := text[:min(len(text), maxLocation)]
			if stop := strings.IndexAny(location, " \t\n,;'\"`)]|&?{"); stop >= 0 {
				location = location[:stop]
			}
			location = location[strings.LastIndexByte(location, '@')+1:] // never a password
			bucket, _, _ := strings.Cut(location, "/")
			if !yield(bucket, location) {
				return
			}
		}
	}
}

// maxLocation is above the length of a bucket and a key together.
const maxLocation = 2048

// keeps reports whether the longest prefix of a location that the configuration names is kept.
func (t *Template) keeps(location string) bool {
	for {
		if kept, named := t.stays[location]; named || location == "" {
			return kept
		}
		location = location[:max(strings.LastIndexByte(location, '/'), 0)]
	}
}

// s3Scheme returns the range of the first "s3://", "s3a://" or "s3n://" in text, or -1.
func s3Scheme(text string) (start, end int) {
	for {
		i := strings.Index(text[end:], "://")
		if i < 0 {
			return -1, -1
		}
		colon := end + i
		end = colon + len("://")
		for _, scheme := range [...]string{"s3", "s3a", "s3n"} {
			if start = colon - len(scheme); start >= 0 && strings.EqualFold(text[start:colon], scheme) {
				return start, end
			}
		}
	}
}
