// Package campaign holds the seeded fault campaign, which is all in its test files.
//
// Each seed plays a short match through the public API. The server and its clients do things at
// random over bad links, a plain model says what each side must and may see, and every guarantee is
// checked as the match runs. Then the links heal, and every client must come to equal the model.
// Entities fall asleep and wake among the other actions.
// Each seed draws a send rate, and update rates for some kinds.
// One seed in ten has a large world, and one in ten also plays a match against a greedy peer.
// One in five also plays a rally, which is a match with presses, predicted spawns and attachment.
// One in ten also plays a drift, which has enough even motion for poses to travel as residuals.
// One in ten also plays a bazaar, whose collections travel as patches.
// One in ten also plays a climb, in which predicted characters run through levels and ride a lift.
// One in three also plays a fair, which is recorded with its inputs and resimulated.
// A test goes on after a failed seed, and stops at the tenth.
//
//	go test ./internal/testing/campaign                           # a quick share
//	go test ./internal/testing/campaign -timeout 0 -seeds 10000   # a long run
//	go test ./internal/testing/campaign -from 4001 -seeds 5000    # a part of it
//	go test ./internal/testing/campaign -seed 4711 -v             # one seed, with its story
package campaign
