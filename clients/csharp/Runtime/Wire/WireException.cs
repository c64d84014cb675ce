using System;

namespace Tickwire
{
    /// <summary>Bytes that are not the protocol, or a value that cannot travel.</summary>
    public sealed class WireException : Exception
    {
        internal WireException(string message) : base(message) { }
    }
}
