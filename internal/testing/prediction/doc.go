// Package prediction tests, through the public API, what a client predicts and shows: steps,
// presses, predicted spawns, attachments, the view and drawing.
package prediction
