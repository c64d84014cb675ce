// Package replay records matches and reads them back. A recording describes itself, so reading one
// needs none of the game's code. docs/replays.md gives the format.
//
//   - Record a server: [Record], [Recorder.Close].
//   - Go through a recording: [NewReader], [Reader.Next], [Reader.SeekTick], [Reader.Err].
//   - Look at a tick: [Reader.Tick], [Reader.Entities], [Tick.Calls].
//   - Run the game again on a recording with [About.Inputs]: [Resimulate].
//   - Get at a value: [Decode], [Value.MarshalJSON].
//
// A recording holds everything that replicates, whoever may see it.
package replay
