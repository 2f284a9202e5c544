// Package release holds the exported API to that of the last release, with apidiff
// as the judge. testdata/api.txt has that API as Go declarations.
package release
