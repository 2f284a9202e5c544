// Package syntax parses Python 3.6 to 3.14 into a small abstract syntax tree.
//
// The tree has the shape of CPython's ast module, with what a source-to-source
// tool needs besides: each node knows its bytes in the source, and the comments
// are kept. [Uses] resolves scopes.
//
// The parser descends recursively with one token of lookahead, and stops at the
// first fault. It refuses what CPython's grammar does, and the commoner of
// the faults that CPython finds only when it compiles, such as a repeated
// keyword argument.
package syntax
