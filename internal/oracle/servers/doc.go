// Package servers holds the suite in which real servers and command lines judge
// what converted tasks send. Only `make test-servers` runs it. That installs the
// programs; each test starts those that it needs on loopback, and stops them.
package servers
