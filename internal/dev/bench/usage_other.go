//go:build !linux

package main

import (
	"log"
	"os"
)

func peakMemory(*os.ProcessState) int64 {
	log.Fatal("the benchmarks of whole processes need Linux")
	return 0
}

func cpuTime() duration {
	log.Fatal("the benchmarks of CPU time need Linux")
	return 0
}
