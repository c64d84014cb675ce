using System;

namespace Tickwire
{
    /// <summary>Sets up a client. It is read when the client connects.</summary>
    public sealed class ClientConfig
    {
        public string Name { get; set; } = "";

        /// <summary>A join token, or one of a <see cref="Ticket"/>'s.</summary>
        public string Token { get; set; } = "";

        /// <summary>Asks to see the whole world and take no part.</summary>
        public bool Spectator { get; set; }

        /// <summary>How long the server may be silent, counted in the client's steps.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How early inputs should reach the server, beyond the jitter. At most 500 ms counts.</summary>
        public TimeSpan InputMargin { get; set; }

        /// <summary>How much further in the past other entities are shown. At most 500 ms counts.</summary>
        public TimeSpan ViewMargin { get; set; }

        /// <summary>How far off a predicted float may be with no correction. Half its step is always allowed.</summary>
        public float Tolerance { get; set; } = 0.001f;

        /// <summary>Gets warnings: calls that were dropped, and exceptions from the game's callbacks. Null discards them.</summary>
        public Action<string>? Log { get; set; } = Console.Error.WriteLine;
    }

    /// <summary>A client's counters, since it was made.</summary>
    public sealed class ClientStats
    {
        public long PredictedTicks { get; internal set; }

        public long Corrections { get; internal set; }

        /// <summary>Calls that were not sent or did not run.</summary>
        public long DroppedCalls { get; internal set; }

        /// <summary>Exceptions from the game's callbacks, and values that could not be encoded.</summary>
        public long Faults { get; internal set; }

        /// <summary>How often the server had another checksum for a prediction, or none, and sent its exact state.</summary>
        public long ExactStates { get; internal set; }
    }
}
