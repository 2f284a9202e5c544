// Package interop joins dagmorph to the two common Go graph libraries.
//
// [View] lets gonum's algorithms read a graph in place. [FromGonum] and
// [FromDominikbraun] bring a graph in, with each of the caller's own vertices as
// the Payload of a node, and [ToGonum] and [ToDominikbraun] take it back out.
package interop
