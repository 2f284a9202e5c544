// Package syntax parses Python source into a small abstract syntax tree.
//
// The tree has the shape of CPython's ast module, with what a source-to-source
// tool needs besides: each node knows its bytes in the source, and the comments
// above a statement can be looked up. [Uses] resolves scopes.
//
// tree-sitter does the parsing. Its grammar is made for editors, so it accepts
// some invalid programs and misreads a few valid ones; this package refuses the
// first kind and repairs the second. No value here refers to C memory.
package syntax
