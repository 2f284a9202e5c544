// Package pictures tests package draw against the programs that show its output:
// Graphviz, and headless Chromium. If DAGMORPH_SCREENSHOTS names a folder, the
// tests leave pictures of the page there.
package pictures
