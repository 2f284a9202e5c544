// Package race holds the test that `make test` runs under the race detector. It
// imports little, because everything that it imports is compiled a second time.
package race
