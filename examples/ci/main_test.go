package main

func Example() {
	main()
	// Output:
	// build: make
	// test: true
	// test-1: make test SHARD=1/3
	// test-2: make test SHARD=2/3
	// test-3: make test SHARD=3/3
	// test_done: true
	// deploy: make deploy
}
