// Package manual holds the docs to their word: it runs the commands that they
// show, follows their links, compares their diagnostic codes with the source's,
// and tries the release archive.
package manual
