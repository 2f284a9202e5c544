// Package match finds nodes, and sub-DAGs of a given shape, in a graph.
//
// A [Matcher] tests one node. A [Pattern] joins named matchers by edges, written
// as in Airflow:
//
//	p := match.MustCompile("check >> [create, exists] >> get", match.Vars{
//		"check":  match.Calls("cluster_exists"),
//		"create": match.Subclass("CreateCluster"),
//		"exists": match.Any(),
//		"get":    match.Calls("xcom_pull"),
//	})
//
// A pattern may also name ports and slots, and hold optional nodes, chains and
// alternatives: see [Compile]. Its [Context] is matched but not replaced.
//
// [Pattern.Each] visits every match, [Pattern.Select] chooses those that can be
// rewritten together, and [Pattern.Explain] tells why there is none at a node.
//
// Wherever a matcher takes a name, one with a dot is a qualified name and must
// be equal. One without also matches the last part of a qualified name.
package match
