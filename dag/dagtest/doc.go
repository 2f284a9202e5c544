// Package dagtest helps to test code that makes or rewrites graphs: [Sketch]
// writes a small graph in one line, [Random] makes as many as a property test
// needs, and [Diff] says how two graphs differ.
package dagtest
