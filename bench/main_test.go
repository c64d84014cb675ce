package bench_test

import (
	"flag"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// clientsCommand starts this program again, as the clients of a benchmark over QUIC.
func clientsCommand() []string { return []string{os.Args[0], "clients"} }

func TestMain(m *testing.M) {
	if slices.Equal(os.Args, clientsCommand()) {
		if err := fanoutbench.RunClients(os.Stdin, os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	// There are about a hundred cases. The command line is parsed later, and overrides this.
	if err := flag.Set("test.benchtime", "300ms"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}
