// Package csharp tests the C# client in clients/csharp. Its tests build one console program, and run it on .NET and
// on Mono: against the golden files, stepped by hand over a pipe, and against real servers over sockets.
package csharp
