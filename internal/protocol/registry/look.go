package registry

import (
	"encoding/hex"
	"math"
	"strings"
)

func (k *Kind) checkLook() {
	if size := k.Look.Size; !(size >= 0) || math.IsInf(size, 0) {
		Panicf("kind %q: the size of its look is %v, and must be finite and 0 or more", k.Name, size)
	}
	digits, marked := strings.CutPrefix(k.Look.Color, "#")
	if rgb, err := hex.DecodeString(digits); k.Look.Color != "" && (!marked || err != nil || len(rgb) != 3) {
		Panicf("kind %q: the colour of its look is %q, so write it as \"#rrggbb\"", k.Name, k.Look.Color)
	}
}

// checkGauge waits for the seal, since the component may be declared after the kind.
func (k *Kind) checkGauge() {
	if k.Look.Gauge == "" {
		return
	}
	for _, c := range k.Registry.Components[1:] {
		for _, f := range c.Codec.Type().Fields {
			if c.Name+"."+f.Name == k.Look.Gauge && f.Type.Min < f.Type.Max && f.Type.Kind != "vec3" {
				return
			}
		}
	}
	Panicf("kind %q: the gauge of its look is %q, and must name a number with a range as \"Component.Field\"", k.Name, k.Look.Gauge)
}
