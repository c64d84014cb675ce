using System;

namespace Tickwire
{
    /// <summary>Whom an entity belongs to: a client, the server or nobody.</summary>
    public readonly struct Owner : IEquatable<Owner>
    {
        internal readonly ulong Wire;

        internal Owner(ulong wire) => Wire = wire <= 1UL << 32 ? wire : throw new WireException("an owner is past 32 bits");

        public static Owner Nobody => default;

        public static Owner Server => new Owner(1);

        /// <summary>The owning client's peer id, or 0 if no client is the owner.</summary>
        public uint Peer => Wire > 1 ? (uint)(Wire - 1) : 0;

        public static Owner Client(uint peer) => new Owner(peer + 1UL);

        public static bool operator ==(Owner a, Owner b) => a.Wire == b.Wire;

        public static bool operator !=(Owner a, Owner b) => a.Wire != b.Wire;

        public bool Equals(Owner other) => Wire == other.Wire;

        public override bool Equals(object? obj) => obj is Owner other && Equals(other);

        public override int GetHashCode() => Wire.GetHashCode();

        public override string ToString() => Wire == 0 ? "nobody" : Wire == 1 ? "server" : $"peer {Peer}";
    }
}
