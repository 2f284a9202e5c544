// Package application expands applications into components.
//
// An application is one use of a reusable piece of pipeline. Its [Kind] makes its
// members from its configuration; they form a group with the application's id,
// and each has the id "APPLICATION__NAME", so that many uses never clash.
//
// Three kinds are built in. "simple" renders a folder of SQL and Python templates
// of the project with its parameters. "filter" and "diff" do the same with
// templates that come with dagmorph. An [Expander] takes further kinds.
package application
