package spark

import "github.com/dagmorph/dagmorph/dag"

// WaitForObjects waits until every one of its objects exists.
type WaitForObjects struct {
	Objects []Object
	// Wildcard makes each key a pattern of Python's fnmatch, which one object
	// must match: there, * and ? match a slash too. Otherwise keys are exact.
	Wildcard bool
	// Timing holds the arguments that every Airflow sensor takes, such as
	// poke_interval, timeout, mode and soft_fail, and also deferrable.
	Timing dag.Dict
	// Connection is the id of the source's connection to a store, for objects that
	// stay there. Store is the scheme of that store, or "" for S3.
	Connection dag.Value
	Store      string
}

// An Object is the place SCHEME://BUCKET/KEY.
type Object struct {
	// Scheme is "s3", "gs", "wasbs", "abfss", "file" and so on.
	Scheme string
	// Bucket is all between the slashes: on Azure that is CONTAINER@HOST, and
	// with "file" it is empty. It is nil if nothing of the URL is known before
	// the run; then Key is that whole URL, and Scheme is "".
	Bucket dag.Value
	Key    dag.Value // without a leading slash
}

// URL returns the object's place as one text.
func (o Object) URL() dag.Value {
	if o.Bucket == nil {
		return o.Key
	}
	return dag.Join(dag.String(o.Scheme+"://"), o.Bucket, dag.String("/"), o.Key)
}
