package store

import (
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	for text, want := range map[string][]Mention{
		"s3a://lake/x":                   {{S3, 0, 6}},
		"--in=GS://a,abfs://c@h/x":       {{GCS, 5, 10}, {DataLake, 12, 19}},
		"dbfs:/a dbfs:///b":              {{DBFS, 0, 6}, {DBFS, 8, 16}},
		"jar:wasb://c@h":                 {{Blob, 4, 11}},
		"logs://x hdfs://x file:/x s3:/": nil,
		":/:/":                           nil,
	} {
		if got := Find(text); !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestEachPrefixIsRecognized(t *testing.T) {
	for _, p := range prefixes {
		if !MayOccurIn(p.text) {
			t.Errorf("MayOccurIn(%q) = false", p.text)
		}
		if s, length := Of(p.text + "a"); s != p.store || length != len(p.text) {
			t.Errorf("Of(%q) = %q, %d", p.text+"a", s, length)
		}
	}
}
