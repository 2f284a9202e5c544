package leftover

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/platform/store"
)

// This file looks into the code and the configuration files of jobs, which a conversion never changes.

// A JobFile holds the places where a job's code counts on the source's storage, or on AWS.
type JobFile struct {
	locations []mention
	library   *mention // the first
	glue      *mention // the first
}

type mention struct {
	text string
	pos  dag.Pos
}

var (
	// Java's properties may escape the colon, and JSON the slashes.
	urlStart   = regexp.MustCompile(`(?i)\b(s3[an]?)\\?:\\?/\\?/(?:[^\s/'"@]*@)?|\b(gs|wasbs?|abfss?)\\?:\\?/\\?/|\b(dbfs)\\?:(?:\\?/)+`)
	bucketName = regexp.MustCompile(`^[\w.@-]*`)
	// These are libraries where a file imports them, and the command.
	awsLibrary = regexp.MustCompile(`(?m)^[ \t]*(?:from|import)\b[^\n]*?\b(boto3|botocore|boto|awswrangler|s3fs|com\.amazonaws|software\.amazon)\b|\b(aws s3(?:api)?) `)
	glueUse    = regexp.MustCompile(`AWSGlueDataCatalog\w*|\bGlueCatalog\b|\bglue_catalog\b|\bawsglue\b|\bwr\.catalog\b|client\(\s*(?:service_name\s*=\s*)?["']glue["']`)
	// Outside Python, only a comment that has its line to itself is known for one.
	commentLine = regexp.MustCompile(`(?m)^[ \t]*(?:#|//|/?\*|-- ).*`)
)

// ReadJobFile searches the content of a file, but for its comments.
func ReadJobFile(ctx context.Context, name string, data []byte) *JobFile {
	code := withoutProse(ctx, name, data)
	f := &JobFile{}
	urls := cursor{code: code, pos: dag.Pos{File: name, Line: 1, Column: 1}}
	start := urls
	starts := urlStart.FindAllStringSubmatchIndex(code, -1)
	for i, at := range starts {
		end := len(code)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		location := locationIn(code[at[1]:end], closersAfter(name, code[:at[0]]))
		prefix := code[at[0]:max(at[3], at[5], at[7])] + "://"
		if at[6] >= 0 {
			prefix = store.DBFS.Prefix()
		}
		f.locations = append(f.locations, mention{prefix + location, urls.advance(at[0])})
	}
	if at := awsLibrary.FindStringSubmatchIndex(code); at != nil {
		from, to := max(at[2], at[4]), max(at[3], at[5])
		f.library = &mention{code[from:to], new(start).advance(from)}
	}
	if at := glueUse.FindStringIndex(code); at != nil {
		f.glue = &mention{pos: new(start).advance(at[0])}
	}
	return f
}

// closersAfter returns the characters that end a location which follows some code of a file.
func closersAfter(name, code string) string {
	hasBareValues := slices.Contains([]string{".yaml", ".yml", ".properties", ".ini", ".cfg"}, strings.ToLower(path.Ext(name)))
	last := func(s string) string { return s[max(0, len(s)-1):] }
	switch {
	case strings.ContainsAny(last(code), `"'`):
		return last(code)
	case hasBareValues && strings.ContainsAny(last(strings.TrimRight(code, " \t")), ":=-"):
		return `'"]}`
	}
	return " \t'\"`)]}>"
}

// locationIn returns the bucket and key that start code, up to any part that the job fills in.
func locationIn(code, closers string) string {
	if end := strings.IndexAny(code, closers+"\r\n"); end >= 0 {
		code = code[:end]
	}
	code = strings.NewReplacer(`\/`, "/", `\=`, "=", `\:`, ":").Replace(code)
	code, _, _ = strings.Cut(code, `\`)
	if open := strings.IndexAny(code, "{$%*?<"); open >= 0 {
		code = code[:strings.LastIndexByte(code[:open], '/')+1]
	}
	return code
}

// A cursor finds the positions of ascending offsets in linear time.
type cursor struct {
	code   string
	offset int
	pos    dag.Pos
}

func (c *cursor) advance(offset int) dag.Pos {
	passed := c.code[c.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		c.pos.Line += strings.Count(passed, "\n")
		c.pos.Column = 1
		passed = passed[last+1:]
	}
	c.pos.Column += utf8.RuneCountInString(passed)
	c.offset = offset
	return c.pos
}

// withoutProse returns code with spaces in place of its comments and docstrings.
func withoutProse(ctx context.Context, name string, data []byte) string {
	if strings.EqualFold(path.Ext(name), ".py") {
		if file, err := syntax.Parse(ctx, data, syntax.Limits{Size: syntax.AnySize}); err == nil {
			return withoutPythonProse(file)
		}
	}
	code, _ := textfile.Decode(data) // what it could decode is searched
	return commentLine.ReplaceAllString(code, "")
}

func withoutPythonProse(file *syntax.File) string {
	code := []byte(file.Source)
	blank := func(span syntax.Span) {
		for i := span.Start; i < span.End; i++ {
			if code[i] != '\n' {
				code[i] = ' '
			}
		}
	}
	for _, comment := range file.Comments {
		blank(comment)
	}
	for _, statement := range file.Body {
		syntax.Inspect(statement, func(n syntax.Node) bool {
			if alone, ok := n.(*syntax.ExprStmt); ok {
				if _, isText := alone.X.(*syntax.String); isText {
					blank(alone.Extent())
				}
			}
			return true
		})
	}
	return string(code)
}

// Check returns what the file still needs of the source after a cutover, as warnings about
// the subject, and the locations in it that have a new place.
func (f *JobFile) Check(c *Cutover, subject string) (found dag.Diagnostics, moves []Move) {
	told := map[string]bool{} // by bucket
	for _, m := range f.locations {
		in, length := store.Of(m.text)
		scheme, location := m.text[:length], m.text[length:]
		bucket := bucketName.FindString(location)
		if bucket == "" {
			location = "BUCKET"
		}
		move, isMoved := c.NewPlace(dag.String(scheme + location))
		if !isMoved {
			continue
		}
		if bucket != "" {
			moves = append(moves, move)
		}
		code := "job-location"
		if in == store.S3 {
			code = "job-s3"
		}
		if place := in.Prefix() + bucket; !told[place] {
			told[place] = true
			found = append(found, dag.Warningf(m.pos, code, "%s names %s in its own code, while the DAG's tasks have that at %s", subject, move.From, move.To).
				WithRemedy("Let the job take the whole URL as an argument, or change it here. If the data is to stay, mark it keep under storage in the configuration."))
		}
	}
	if f.library != nil && !c.OnAWS {
		found = append(found, dag.Warningf(f.library.pos, "job-aws", "%s uses %s, and no longer has the cluster's AWS credentials", subject, f.library.text).
			WithRemedy("Rewrite that part for the new platform, or give the job the library and credentials, and check that its data is still there."))
	}
	if f.glue != nil && !c.HasGlue {
		found = append(found, dag.Warningf(f.glue.pos, "job-glue", "%s uses the Glue Data Catalog, which the new platform's Spark does not have", subject).
			WithRemedy("Move the tables to the new platform's metastore, and point the job there."))
	}
	return found, moves
}
