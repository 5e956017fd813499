package simulated

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The default is one test for each core, but a test waits for much of its time.
	if err := flag.Set("test.parallel", "10"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
