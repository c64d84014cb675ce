package web

// Control lets a player on the live page give an input or make a call.
type Control struct {
	// Label says in a word or two what it does.
	Label string
	// Kind is that of the player's entity that it acts on. By default it acts on the first that the player has.
	Kind string
	// Input names an input, which is given in every tick. Method instead names a server method, a
	// relay or a message, which is called when Key goes down.
	//
	// The Method "$tow", with a Value such as {"Kind": "Crate", "Length": 3}, takes a shared entity of that
	// kind from that near, and pulls it along: while Key is down or, with no Key, always.
	Input, Method string
	// Key is MouseLeft, MouseMiddle, MouseRight, or a key by its place, such as KeyE, Digit1, Space or ShiftLeft.
	Key string
	// Value is the input or the arguments as JSON, in which these strings stand for what the player does:
	//
	//	"$x", "$z"    -1, 0 or 1, from WASD and the arrows
	//	"$pointer"    the point of the world under the pointer: at a height of 0 or, in a level, as
	//	              far above the floor there as the player's entity is above its own
	//	"$pointer:30" the same, but at most 30 from the player's entity
	//	"$down"       whether Key is down; a method is then also called when it goes up
	//	"$down:KeyE"  whether another key is down
	Value string
}
