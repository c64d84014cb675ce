package level_test

import (
	"fmt"
	"log"

	"github.com/tickwire/tickwire/level"
)

// A marker from Blender has its custom properties as extras.
func ExampleLoadFile() {
	yard, err := level.LoadFile("testdata/blender/yard.glb")
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range yard.Named("spawn") {
		extras, err := level.Extras[struct{ Team string }](m)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s at %v: %q\n", m.Name, m.Transform.Position, extras.Team)
	}
	// Output:
	// spawn at {-1 3 -2}: "red"
	// spawn.001 at {0 0 0}: ""
}
