using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography;

namespace Tickwire
{
    /// <summary>Carries datagrams over UDP while that works. Only the game's thread uses it, and it never waits.</summary>
    internal sealed class UdpLane : IDisposable
    {
        private const int HasDatagram = 1, Request = 2, Report = 4, Challenge = 8, Response = 16, TokenBytes = 8;
        private const int QuickProbes = 12, MaxUnanswered = 6;
        private const double RequestEvery = 0.1, ProbeEvery = 1, Overdue = 0.4, DelayUnit = 1e-4, MaxDelay = 600_000;
        /// <summary>So that a flood cannot hold up a step. The rest wait.</summary>
        private const int MaxPacketsRead = 256;

        private readonly Socket socket;
        private readonly IPEndPoint server;
        private readonly LaneKeys up, down;
        private readonly byte[] received = new byte[2048];
        private readonly ByteBuffer opened = new ByteBuffer(2048), plain = new ByteBuffer(2048), packet = new ByteBuffer(2048);
        /// <summary>The requests since the last one that was answered.</summary>
        private readonly Queue<(ulong Counter, double At)> unanswered = new Queue<(ulong, double)>(16);
        private (ulong Counter, ulong Received, double At)? owedReport;
        private ulong counter, openedCount;
        private double nextRequest, roundTrip;
        private int probes;
        private bool connected;

        public UdpLane(Reader offer, IPEndPoint dialled)
        {
            var suite = (Suite)offer.Count(int.MaxValue);
            if (suite is not (Suite.AesCtrHmac or Suite.AesGcm)) throw new WireException("the lane's offer has an unknown suite");
            int port = offer.Count(ushort.MaxValue);
            uint id = offer.UInt32();
            (up, down) = (new LaneKeys(suite, offer.Take(32).Rest.ToArray(), id), new LaneKeys(suite, offer.Take(32).Rest.ToArray(), null));
            server = new IPEndPoint(dialled.Address, port != 0 ? port : dialled.Port);
            socket = new Socket(server.AddressFamily, SocketType.Dgram, ProtocolType.Udp) { Blocking = false };
            socket.Bind(Anywhere);
        }

        /// <summary>Whether a report has shown that UDP works both ways.</summary>
        public bool Works { get; private set; }

        private IPEndPoint Anywhere => new IPEndPoint(server.AddressFamily == AddressFamily.InterNetwork ? IPAddress.Any : IPAddress.IPv6Any, 0);

        /// <summary>Reads packets until one holds a datagram, and returns its size, or 0.</summary>
        public int Read(Span<byte> datagram, double now)
        {
            for (int i = 0; i < MaxPacketsRead && Receive(out int size, out EndPoint? from); i++)
            {
                if (!down.Open(new Reader(received, 0, size), opened, out ulong number)) continue;
                // A connected socket sends and receives with no allocation, but would not hear a server that answers from another address.
                if (server.Equals(from)) Connect();
                try
                {
                    Reader body = Take(opened.Read(), number, now);
                    if (body.More && body.Rest.TryCopyTo(datagram)) return body.Left;
                }
                catch (WireException)
                {
                    // An authentic packet that is not the protocol is ignored like any other.
                }
            }
            return 0;
        }

        public void Send(ReadOnlySpan<byte> datagram, double now) => Send(HasDatagram, datagram, now);

        /// <summary>Sends the report or the request that no datagram has taken along, and notices when UDP stops working.</summary>
        public void Flush(double now)
        {
            if (Works && unanswered.Count >= MaxUnanswered && now - unanswered.Peek().At > Overdue + roundTrip) (Works, probes) = (false, 0);
            if (owedReport != null || now >= nextRequest) Send(0, default, now);
        }

        public void Dispose()
        {
            socket.Dispose();
            up.Dispose();
            down.Dispose();
        }

        private Reader Take(Reader r, ulong number, double now)
        {
            int flags = r.Byte();
            if ((flags & Request) != 0 && !(owedReport?.Counter > number)) owedReport = (number, openedCount, now);
            openedCount++;
            if ((flags & Report) != 0)
            {
                (ulong answered, _, ulong delay) = (r.Varint(), r.Varint(), r.Varint());
                while (unanswered.Count > 0 && unanswered.Peek().Counter <= answered)
                {
                    (ulong request, double at) = unanswered.Dequeue();
                    if (request == answered) roundTrip = Math.Max(0, now - at - delay * DelayUnit);
                }
                if (!Works) nextRequest = Math.Min(nextRequest, now + RequestEvery);
                Works = true;
            }
            if ((flags & (Challenge | Response)) != 0) Send(Response, r.Take(TokenBytes).Rest, now);
            return (flags & HasDatagram) != 0 ? r : default;
        }

        private void Send(int flags, ReadOnlySpan<byte> body, double now)
        {
            if (now >= nextRequest)
            {
                flags |= Request;
                if (unanswered.Count == 2 * QuickProbes) unanswered.Dequeue();
                unanswered.Enqueue((counter, now));
                nextRequest = now + (Works || ++probes < QuickProbes ? RequestEvery : ProbeEvery);
            }
            plain.Clear().Byte(flags | (owedReport != null ? Report : 0));
            if (owedReport is var (request, before, at))
            {
                plain.Varint(request);
                plain.Varint(before);
                plain.Varint((ulong)Math.Min(MaxDelay, (now - at) / DelayUnit));
                owedReport = null;
            }
            plain.Bytes(body);
            up.Seal(packet, counter++, plain.Span);
            try
            {
                if (connected) socket.Send(packet.Data, 0, packet.Length, SocketFlags.None, out _);
                else socket.SendTo(packet.Data, 0, packet.Length, SocketFlags.None, server);
            }
            catch (SocketException)
            {
                // The packet is lost. If that goes on, the lack of reports stops the lane.
            }
        }

        private bool Receive(out int size, out EndPoint? from)
        {
            (size, from) = (0, null);
            try
            {
                if (connected)
                {
                    size = socket.Receive(received, 0, received.Length, SocketFlags.None, out SocketError error);
                    return error != SocketError.WouldBlock;
                }
                if (!socket.Poll(0, SelectMode.SelectRead)) return false;
                EndPoint sender = Anywhere;
                size = socket.ReceiveFrom(received, ref sender);
                from = sender;
                return true;
            }
            catch (SocketException)
            {
                return false;
            }
        }

        private void Connect()
        {
            try
            {
                socket.Connect(server);
                connected = true;
            }
            catch (SocketException)
            {
                // It works unconnected too.
            }
        }
    }
}
