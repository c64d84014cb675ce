// Package train makes a game an environment for reinforcement learning, and a bot of what was learned.
//
// An [Env] says what an agent observes, what it can do and how it is rewarded. A [Batch] steps many
// matches at once on the simulated network, and cli.Environment offers that to Python. [Policy] and
// [Command] play a trained policy as a match.Bot.
//
// An agent is an ordinary client. It observes only its replica, and its actions reach the server as
// inputs and calls, so it learns with the delay, the loss and the limited sight that it will play with.
package train
