// Package draw makes pictures of graphs: [DOT] and [Mermaid] source, [SVG] by
// way of Graphviz, and a [Page] that shows rewrites before and after.
//
// Ids, classes and labels are always shown as text, whatever they hold. A
// character that cannot be shown becomes a visible sign, and text of more than
// 200 characters loses its middle.
package draw
