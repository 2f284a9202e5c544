package main

func Example() {
	main()
	// Output:
	// get_a {from: "ftp://a", to: "s3://a"} from [get_a put_a]
	// get_b {url: "ftp://b"} from [get_b]
	// scan {} from [scan]
	// put_b {url: "s3://b"} from [put_b]
	// report {} from [report]
	// note: the rule fuse: the match {get: get_b, put: put_b} is declined: a path leaves it and enters it again: get_b -> scan -> put_b [match-declined]
	// isomorphic
}
