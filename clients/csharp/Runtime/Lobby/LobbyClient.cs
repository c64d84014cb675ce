using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tickwire
{
    /// <summary>The lobby refused a request, or could not be reached.</summary>
    public sealed class LobbyException : Exception
    {
        internal LobbyException(int status, string message, Exception? cause = null) : base(message, cause) => Status = status;

        /// <summary>The HTTP status, or 0 if there was no answer. After 429 or 503, try again later.</summary>
        public int Status { get; }
    }

    /// <summary>Gets seats from a host's lobby. Its tasks fail with a <see cref="LobbyException"/>.</summary>
    public sealed class LobbyClient
    {
        /// <summary>Covers the longest page of rooms. A longer or slower answer is an error.</summary>
        private const int MaxAnswer = 16 << 20, TimeoutMilliseconds = 15_000;

        private readonly string url;
        private readonly string? fingerprint;

        /// <param name="url">Such as "https://play.example.com".</param>
        /// <param name="fingerprint">Pins the lobby's certificate, in place of the system's authorities.</param>
        public LobbyClient(string url, string? fingerprint = null)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out Uri? parsed) || parsed.Scheme is not ("http" or "https"))
            {
                throw new ArgumentException($"{Json.Quote(url)} is not an http:// or https:// URL", nameof(url));
            }
            if (parsed.Scheme == "http" && !string.IsNullOrEmpty(fingerprint)) throw new ArgumentException("http:// has no certificate to pin", nameof(fingerprint));
            _ = new ServerTrust(fingerprint);
            (this.url, this.fingerprint) = (url.TrimEnd('/'), fingerprint);
        }

        /// <summary>Takes a seat: by quick match, or in the room that the request names.</summary>
        public Task<Ticket> JoinAsync(RoomRequest? request = null, CancellationToken cancel = default) =>
            Reserve("/rooms/join", request ?? new RoomRequest(), cancel);

        /// <summary>Opens a room, and takes a seat in it.</summary>
        public Task<Ticket> CreateAsync(RoomRequest? request = null, CancellationToken cancel = default) =>
            Reserve("/rooms", request ?? new RoomRequest(), cancel);

        /// <summary>Lists a page of public rooms. Pass Next as <paramref name="after"/> for the next page, unless it is empty.</summary>
        public Task<(IReadOnlyList<RoomInfo> Rooms, string Next)> ListAsync(string after = "", int limit = 100, CancellationToken cancel = default) =>
            Fetch(FormattableString.Invariant($"/rooms?limit={limit}&after={Uri.EscapeDataString(after)}"), null, text =>
            {
                Json page = Json.Parse(text);
                return ((IReadOnlyList<RoomInfo>)page["rooms"].Items.Select(room => new RoomInfo(room)).ToArray(), page["next"].Text);
            }, cancel);

        private Task<Ticket> Reserve(string path, RoomRequest request, CancellationToken cancel)
        {
            bool spectator = request.Spectator;
            return Fetch(path, request.ToJson(), text => new Ticket(Json.Parse(text), spectator), cancel);
        }

        private async Task<T> Fetch<T>(string path, string? body, Func<string, T> parse, CancellationToken cancel)
        {
            // Unlike HttpClient, this takes a certificate's check for each request on every runtime.
            var trust = new ServerTrust(fingerprint);
            HttpWebRequest request = WebRequest.CreateHttp(url + path);
            (request.ServerCertificateValidationCallback, request.AllowAutoRedirect, request.KeepAlive) = (trust.Verify, false, false);
            using var deadline = CancellationTokenSource.CreateLinkedTokenSource(cancel);
            deadline.CancelAfter(TimeoutMilliseconds);
            using CancellationTokenRegistration abort = deadline.Token.Register(request.Abort);
            int status = 0;
            try
            {
                if (body != null)
                {
                    byte[] bytes = Encoding.UTF8.GetBytes(body);
                    (request.Method, request.ContentType, request.ContentLength) = ("POST", "application/json", bytes.Length);
                    using Stream upload = await request.GetRequestStreamAsync().ConfigureAwait(false);
                    await upload.WriteAsync(bytes, 0, bytes.Length, deadline.Token).ConfigureAwait(false);
                }
                using HttpWebResponse response = await Respond(request).ConfigureAwait(false);
                status = (int)response.StatusCode;
                string text = await ReadAll(response.GetResponseStream(), deadline.Token).ConfigureAwait(false);
                return status / 100 == 2 ? parse(text) : throw new LobbyException(status, Json.Parse(text)["error"].Text);
            }
            catch (WireException e)
            {
                throw new LobbyException(status, $"{url} answered with the status {status}, but not as a lobby: {e.Message}", e);
            }
            catch (Exception e) when (e is WebException or IOException or OperationCanceledException)
            {
                cancel.ThrowIfCancellationRequested();
                string cause = trust.Refusal ?? (deadline.IsCancellationRequested ? "no answer came in time" : e.GetBaseException().Message);
                throw new LobbyException(0, $"{url}: {cause}", e);
            }
        }

        private static async Task<HttpWebResponse> Respond(HttpWebRequest request)
        {
            try
            {
                return (HttpWebResponse)await request.GetResponseAsync().ConfigureAwait(false);
            }
            catch (WebException e) when (e.Response is HttpWebResponse refusal)
            {
                return refusal;
            }
        }

        private static async Task<string> ReadAll(Stream stream, CancellationToken cancel)
        {
            const int Chunk = 16 << 10;
            var all = new ByteBuffer(Chunk);
            for (int count = 1; count > 0;)
            {
                if (all.Length > MaxAnswer) throw new WireException("the answer is too long");
                int at = all.Extend(Chunk);
                count = await stream.ReadAsync(all.Data, at, Chunk, cancel).ConfigureAwait(false);
                all.Length = at + count;
            }
            return Encoding.UTF8.GetString(all.Data, 0, all.Length);
        }
    }
}
