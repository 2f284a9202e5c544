// Command schema writes the JSON Schema of definition files from the types of
// package pipeline and their comments. Run it with go generate ./dag/pipeline.
package main

import (
	"log"
	"os"
)

func main() {
	text, err := generate(".")
	if err == nil {
		err = os.WriteFile("schema.json", text, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
