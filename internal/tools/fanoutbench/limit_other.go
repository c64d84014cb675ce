//go:build !linux

package fanoutbench

import "errors"

var errNoLimit = errors.New("the baseline limit needs Linux, for UDP segmentation offload")

func listenLimit(Workload, []output) (localSender, childConfig, error) {
	return nil, childConfig{}, errNoLimit
}

func dialLimit(childConfig, int) (player, error) { return nil, errNoLimit }
