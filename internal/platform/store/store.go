// Package store knows the stores in which jobs keep their data, by the schemes of their URLs.
package store

import (
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
)

// A Store is named by its usual scheme. The zero Store stands for any other place, such
// as a disk or HDFS.
type Store string

// The stores.
const (
	S3       Store = "s3"
	GCS      Store = "gs"
	Blob     Store = "wasbs"
	DataLake Store = "abfss"
	DBFS     Store = "dbfs"
)

// Buckets returns the clouds' object stores, whose URLs start with a bucket or a container.
func Buckets() []Store { return []Store{S3, GCS, Blob, DataLake} }

// All returns every store.
func All() []Store { return append(Buckets(), DBFS) }

// prefixes holds the starts of URLs. Each ends in a slash, and the first of each store is its usual one.
var prefixes = []struct {
	text  string
	store Store
}{
	{"s3://", S3}, {"s3a://", S3}, {"s3n://", S3},
	{"gs://", GCS},
	{"wasbs://", Blob}, {"wasb://", Blob},
	{"abfss://", DataLake}, {"abfs://", DataLake},
	{"dbfs:/", DBFS}, {"dbfs:///", DBFS},
}

// endOfScheme is a part of each of the prefixes.
const endOfScheme = ":/"

// MayOccurIn reports whether a text may hold the start of a store's URL.
func MayOccurIn(text string) bool { return strings.Contains(text, endOfScheme) }

// Of returns the store whose URL starts a text, and the length of the scheme with its slashes.
func Of(text string) (s Store, length int) {
	for _, p := range prefixes {
		start := text[:min(len(text), len(p.text))]
		if len(start) == len(p.text) && strings.HasSuffix(start, "/") && strings.EqualFold(start, p.text) {
			s = p.store
			length = len(p.text)
		}
	}
	return s, length
}

// Prefixes returns the ways in which the store's URLs start, the usual one first.
func (s Store) Prefixes() (all []string) {
	for _, p := range prefixes {
		if p.store == s {
			all = append(all, p.text)
		}
	}
	return all
}

// Prefix returns the usual start of the store's URLs, or "" for the zero Store.
func (s Store) Prefix() string {
	for _, p := range prefixes {
		if p.store == s {
			return p.text
		}
	}
	return ""
}

// Owner returns the name of the cloud or the platform that has the store.
func (s Store) Owner() string {
	switch s {
	case S3:
		return "AWS"
	case GCS:
		return "Google Cloud"
	case Blob, DataLake:
		return "Azure"
	case DBFS:
		return "Databricks"
	}
	return ""
}

// HasContainers reports whether the store's URLs start with CONTAINER@HOST.
func (s Store) HasContainers() bool { return s == Blob || s == DataLake }

var (
	notInS3Name        = prefilter.MustCompile(`_|\.\.`)
	notInGCSName       = prefilter.MustCompile(`^goog|google`)
	notInContainerName = prefilter.MustCompile(`[_.]|--`)
	longName           = regexp.MustCompile(`.{64}`)
)

// NameRule returns the rule of the store's that the name of another store's bucket breaks, or "".
func (s Store) NameRule(bucket string) string {
	switch {
	case s == S3 && (notInS3Name.MatchString(bucket) || longName.MatchString(bucket)):
		return "at most 63 characters, no underscore and no two dots in a row"
	case s == GCS && notInGCSName.MatchString(bucket):
		return `no "goog" at its start and no "google" in it`
	case s.HasContainers() && (notInContainerName.MatchString(bucket) || longName.MatchString(bucket)):
		return "at most 63 characters, no underscore, no dot and no two hyphens in a row"
	}
	return ""
}

var (
	publicOnS3  = prefilter.MustCompile(`^([a-z0-9-]+\.)?elasticmapreduce(\.samples)?$`)
	publicOnGCS = regexp.MustCompile(`^(spark-lib|hadoop-lib|pub|cloud-samples-data|dataproc-examples|gcp-public-data-.+|(goog-)?dataproc-initialization-actions(-.+)?)$`)
)

// IsPublic reports whether a bucket is one in which the store's owner publishes libraries or samples for Spark.
func (s Store) IsPublic(bucket string) bool {
	return s == S3 && publicOnS3.MatchString(bucket) || s == GCS && publicOnGCS.MatchString(bucket)
}

// A Mention is the start of a URL within a text.
type Mention struct {
	Store Store
	// Start is the offset of its scheme, and Path that of what follows the slashes.
	Start, Path int
}

// Find returns the URLs that start a word of a text, in order.
func Find(text string) (found []Mention) {
	for at := 0; ; at++ {
		colon := strings.Index(text[at:], endOfScheme)
		if colon < 0 {
			return found
		}
		start := at + colon
		for start > at && isAlphanumeric(text[start-1]) {
			start--
		}
		if s, length := Of(text[start:]); s != "" {
			found = append(found, Mention{s, start, start + length})
		}
		at += colon
	}
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
