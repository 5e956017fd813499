package simulated

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The default is one test for each core, but these spend most of their time waiting.
	if err := flag.Set("test.parallel", "10"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
