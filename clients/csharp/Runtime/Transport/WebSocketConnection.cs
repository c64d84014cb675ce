using System;
using System.Buffers.Binary;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Threading;
using System.Threading.Tasks;

namespace Tickwire
{
    /// <summary>
    /// A connection to a server's --ws address, whose datagrams move to UDP wherever that works. It dials in the
    /// background, and keeps two threads. A failure to connect reaches the client as a disconnect.
    /// </summary>
    public sealed class WebSocketConnection : IConnection
    {
        private const int DialMilliseconds = 8000, AddressMilliseconds = 3000, CloseMilliseconds = 3000;

        private readonly Uri url;
        private readonly ServerTrust trust;
        private readonly Stopwatch clock = Stopwatch.StartNew();
        private readonly TaskCompletionSource<bool> closed = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
        /// <summary>Its lock guards the fields down to ended, and wakes the writer.</summary>
        private readonly Records records = new Records();
        private Socket? socket;
        private IPEndPoint? server;
        private Timer? deadline;
        private byte[]? owedPong;
        private Disconnect? ended;

        private UdpLane? lane;
        private bool wantsLane;

        /// <param name="address">A host and port, or a URL. "ws://" is for a server without TLS.</param>
        /// <param name="fingerprint">Pins the server's certificate. Without it, the system's authorities must vouch for the host.</param>
        /// <param name="udp">False keeps the datagrams on the WebSocket.</param>
        public WebSocketConnection(string address, string? fingerprint = null, bool udp = true)
        {
            if (!Uri.TryCreate(address.Contains("://") ? address : "wss://" + address, UriKind.Absolute, out Uri? parsed) || parsed.Scheme is not ("ws" or "wss"))
            {
                throw new ArgumentException($"{Json.Quote(address)} is neither a host and port nor a wss:// URL", nameof(address));
            }
            if (parsed.Scheme == "ws" && !string.IsNullOrEmpty(fingerprint)) throw new ArgumentException("ws:// has no certificate to pin", nameof(fingerprint));
            (url, trust, wantsLane) = (parsed, new ServerTrust(fingerprint), udp);
            if (udp) records.RequestLane(GcmAead.IsSupported() ? new[] { Suite.AesGcm, Suite.AesCtrHmac } : new[] { Suite.AesCtrHmac });
            deadline = new Timer(_ => End(new Disconnect("timed_out", $"{url.Authority} did not answer")), null, DialMilliseconds, Timeout.Infinite);
            new Thread(Run) { IsBackground = true, Name = "Tickwire reader" }.Start();
        }

        /// <summary>Whether this end's datagrams now travel on UDP.</summary>
        public bool OnUdp => lane is { Works: true };

        /// <summary>Completes once the connection is gone. A process waits for it, so that its goodbye leaves.</summary>
        public Task Closed => closed.Task;

        public Disconnect? Ended
        {
            get
            {
                lock (records) return records.IsDrained ? ended : null;
            }
        }

        private double Now => clock.Elapsed.TotalSeconds;

        public int ReadStream(Span<byte> buffer)
        {
            lock (records) return records.ReadStream(buffer);
        }

        public int ReadDatagram(Span<byte> buffer)
        {
            lock (records)
            {
                int size = records.ReadDatagram(buffer);
                if (size > 0) return size;
            }
            return lane?.Read(buffer, Now) ?? 0;
        }

        public void SendStream(ReadOnlySpan<byte> bytes)
        {
            lock (records)
            {
                if (!records.SendStream(bytes)) End(new Disconnect("too_slow", "the server does not take what the client sends"));
            }
        }

        public void SendDatagram(ReadOnlySpan<byte> datagram)
        {
            if (OnUdp)
            {
                lane!.Send(datagram, Now);
                return;
            }
            lock (records) records.SendDatagram(datagram);
        }

        public void Flush()
        {
            lock (records)
            {
                Monitor.Pulse(records);
                if (wantsLane && records.Offer != null) OpenLane(records.Offer);
            }
            lane?.Flush(Now);
        }

        public void Close()
        {
            lane?.Dispose();
            (lane, wantsLane) = (null, false);
            lock (records)
            {
                if (server == null) End(new Disconnect("left", ""));
                records.Closing = true;
                StartClosing();
            }
        }

        private void OpenLane(byte[] offer)
        {
            wantsLane = false;
            try
            {
                lane = new UdpLane(new Reader(offer), server!);
            }
            catch (WireException e)
            {
                End(new Disconnect("malformed", e.Message));
            }
            catch (SocketException)
            {
                // This device allows no UDP, so the datagrams stay on the WebSocket.
            }
        }

        private void Run()
        {
            try
            {
                using Stream stream = Dial();
                var webSocket = new WebSocketStream(stream);
                webSocket.Handshake(url);
                lock (records)
                {
                    if (!records.Closing) deadline?.Dispose();
                    if (!records.Closing) deadline = null;
                }
                new Thread(() => Write(webSocket)) { IsBackground = true, Name = "Tickwire writer" }.Start();
                Read(webSocket);
            }
            catch (Exception e)
            {
                // An exception that left a thread would end the game's process.
                End(trust.Refusal != null ? new Disconnect("untrusted", trust.Refusal) : Failure(e));
            }
            finally
            {
                closed.SetResult(true);
            }
        }

        private Stream Dial()
        {
            Exception failure = new IOException($"{url.Host} has no address");
            IPAddress[] addresses = IPAddress.TryParse(url.DnsSafeHost, out IPAddress? literal) ? new[] { literal } : Dns.GetHostAddresses(url.IdnHost);
            foreach (IPAddress address in addresses)
            {
                var endPoint = new IPEndPoint(address, url.Port);
                Socket attempt;
                try
                {
                    attempt = Connect(endPoint, giveUp: address != addresses[addresses.Length - 1]);
                }
                catch (Exception e) when (e is SocketException or ObjectDisposedException)
                {
                    failure = e;
                    continue;
                }
                lock (records) server = endPoint;
                var plain = new NetworkStream(attempt);
                if (url.Scheme == "ws") return plain;
                var tls = new SslStream(plain, false, trust.Verify);
                tls.AuthenticateAsClient(url.IdnHost);
                return tls;
            }
            throw failure;
        }

        private Socket Connect(IPEndPoint endPoint, bool giveUp)
        {
            var attempt = new Socket(endPoint.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
            lock (records)
            {
                socket?.Dispose();
                socket = attempt;
                if (ended != null) attempt.Dispose();
            }
            using var patience = new Timer(_ => attempt.Dispose(), null, giveUp ? AddressMilliseconds : Timeout.Infinite, Timeout.Infinite);
            attempt.Connect(endPoint);
            return attempt;
        }

        private void Read(WebSocketStream webSocket)
        {
            ByteBuffer message = new ByteBuffer(2048), control = new ByteBuffer();
            while (true)
            {
                int opcode = webSocket.Read(message, control);
                if (opcode == WebSocketStream.Close) throw new IOException("the server closed the WebSocket");
                lock (records)
                {
                    if (opcode == WebSocketStream.Ping) owedPong = control.Span.ToArray();
                    if (opcode == WebSocketStream.Binary)
                    {
                        records.Take(message.Read());
                        message.Clear();
                    }
                    if (records.Closing) StartClosing();
                    Monitor.Pulse(records);
                }
            }
        }

        private void Write(WebSocketStream webSocket)
        {
            var message = new ByteBuffer(2048);
            try
            {
                for (int opcode = 0; opcode != WebSocketStream.Close;)
                {
                    lock (records)
                    {
                        while (ended == null && (opcode = NextFrame(message)) == 0) Monitor.Wait(records);
                        if (ended != null) return;
                    }
                    webSocket.Write(opcode, message.Span);
                }
            }
            catch (IOException)
            {
                // The reader meets the same failure, once it has read what the server sent before it.
            }
            catch (Exception e)
            {
                End(Failure(e));
            }
        }

        private int NextFrame(ByteBuffer message)
        {
            if (records.Next(message)) return WebSocketStream.Binary;
            if (owedPong != null)
            {
                message.Set(owedPong);
                owedPong = null;
                return WebSocketStream.Pong;
            }
            if (!records.SentEnd || !records.ReceivedEnd) return 0;
            message.Fixed(BinaryPrimitives.ReverseEndianness((ushort)1000), 2);
            return WebSocketStream.Close;
        }

        private void StartClosing()
        {
            if (ended == null) deadline ??= new Timer(_ => End(Failure(new IOException("the server did not finish closing"))), null, CloseMilliseconds, Timeout.Infinite);
            Monitor.Pulse(records);
        }

        private Disconnect Failure(Exception e)
        {
            lock (records)
            {
                return e is WireException ? new Disconnect("malformed", e.Message)
                    : records.Farewell ?? (records.ReceivedEnd ? new Disconnect("left", "the server closed the connection")
                    : new Disconnect("link_failed", $"{url.Authority}: {e.GetBaseException().Message}"));
            }
        }

        private void End(Disconnect why)
        {
            lock (records)
            {
                ended ??= why;
                deadline?.Dispose();
                socket?.Dispose();
                Monitor.Pulse(records);
            }
        }
    }
}
