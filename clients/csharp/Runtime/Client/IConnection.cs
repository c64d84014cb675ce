using System;

namespace Tickwire
{
    /// <summary>A connection's two lanes: an ordered stream and unreliable datagrams. No member waits.</summary>
    public interface IConnection
    {
        /// <summary>Null until the connection has ended and its stream has been read.</summary>
        Disconnect? Ended { get; }

        /// <summary>Copies out stream bytes that have arrived, and returns how many.</summary>
        int ReadStream(Span<byte> buffer);

        /// <summary>Copies out the next datagram and returns its size, or 0 if there is none.</summary>
        int ReadDatagram(Span<byte> buffer);

        void SendStream(ReadOnlySpan<byte> bytes);

        void SendDatagram(ReadOnlySpan<byte> datagram);

        /// <summary>Ends a step's sending. It is called in every step.</summary>
        void Flush();

        /// <summary>Ends the connection in the background. What was sent still arrives, if it can.</summary>
        void Close();
    }

    /// <summary>Why a connection ended or was refused.</summary>
    public sealed class Disconnect
    {
        public Disconnect(string reason, string detail) => (Reason, Detail) = (reason, detail);

        /// <summary>One of the reasons in docs/operating.md, such as "match_ended".</summary>
        public string Reason { get; }

        /// <summary>A line for a person. With the reason "moved" it is a secret: see <see cref="Ticket.Moved"/>.</summary>
        public string Detail { get; }

        public override string ToString() => Detail == "" || Reason == "moved" ? Reason : $"{Reason}: {Detail}";
    }
}
