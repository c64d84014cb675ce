package player

// External is the world resource that a player shares with a bot in another process. A world that is
// stepped by hand has the zero value, which lets the bot take its time.
type External struct {
	// RealTime is set if ticks come by the clock, so that the bot must not hold them up.
	RealTime bool
	// Stop is closed when nobody should wait for the bot any longer.
	Stop <-chan struct{}
	// Release, if the bot sets it, runs when a player in real time will not resume again.
	Release func()
	// Forfeit, if the bot sets it, becomes [Player.Err].
	Forfeit error
}

func (p *Player) release() {
	if p.External.Release != nil {
		p.External.Release()
	}
}
