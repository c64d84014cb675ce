using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Tickwire
{
    /// <summary>
    /// One player's replica of a match. The generated file derives a game's client from it. It has no thread:
    /// every callback runs inside <see cref="Advance"/> or <see cref="Step"/>, and one thread uses it at a time.
    /// </summary>
    public abstract class NetworkClient
    {
        private const int DefaultTickRate = 30, LogSeconds = 5;
        /// <summary>Of a long frame, Advance makes up this much or five ticks. The rest counts as a stall.</summary>
        private const double CatchUpSeconds = 0.1;

        internal readonly Manifest Manifest;
        internal readonly List<Declaration> Declarations = new List<Declaration>();
        internal Session? Session;

        private readonly string schemaHash;
        private readonly Dictionary<(string, string), long> loggedAt = new Dictionary<(string, string), long>();
        private Link? link;
        private double owedTicks;
        private long steps;
        private bool stepping, leaving;

        protected NetworkClient(string manifest, ClientConfig? config)
        {
            Config = config ?? new ClientConfig();
            Manifest = new Manifest(Json.Parse(manifest));
            schemaHash = Hashes.Sha256(Encoding.UTF8.GetBytes(manifest), 8);
        }

        /// <summary>The server has let the client in, for the first time or after a resume.</summary>
        public event Action? OnConnect;

        /// <summary>The connection has ended. The entities can still be read, and are despawned afterwards.</summary>
        public event Action<Disconnect>? OnDisconnect;

        /// <summary>Load the named scene, and call the action then or later. With no handler the client is ready at once.</summary>
        public event Action<string, Action>? OnLoadScene;

        /// <summary>Runs once in each of the client's ticks while the match is played. Set inputs here.</summary>
        public event Action? OnTick;

        public event Action<uint>? OnMasterChange;

        /// <summary>A prediction was wrong. It gives the entity, the tick and the first component that differed.</summary>
        public event Action<NetworkEntity, uint, string>? OnCorrection;

        public ClientConfig Config { get; }

        public ClientStats Stats { get; } = new ClientStats();

        /// <summary>This client's id, or 0 before the first welcome.</summary>
        public uint PeerId { get; private set; }

        public uint Tick => Session?.Clock.Tick ?? 0;

        public int TickRate { get; private set; } = DefaultTickRate;

        /// <summary>The length of a tick, in seconds.</summary>
        public float DeltaTime => 1f / TickRate;

        /// <summary>How far the present lies after the last step, from 0 to below 1 tick.</summary>
        public float Fraction => stepping ? 0 : (float)owedTicks;

        public bool IsConnected => Session != null && Disconnected == null;

        /// <summary>Whether the scene is loaded, so that entities and calls come.</summary>
        public bool IsReady => IsConnected && Session!.Ready;

        public string Scene => Session?.Scene ?? "";

        /// <summary>The master client's id, or 0.</summary>
        public uint Master => Session?.Master ?? 0;

        /// <summary>How much of the client's view has arrived, from 0 to 1.</summary>
        public double ViewProgress => Session?.ViewProgress ?? 0;

        /// <summary>Why the last connection ended, or null while there is one.</summary>
        public Disconnect? Disconnected { get; private set; }

        /// <summary>Whether the match has ended, with the replica equal to the server's view for this client.</summary>
        public bool Converged { get; private set; }

        /// <summary>Lets a later process take this peer's place, through <see cref="Resume"/>. Keep it secret.</summary>
        public string ResumeSecret { get; private set; } = "";

        public bool CanResume => ResumeSecret != "" && Disconnected?.Reason is "timed_out" or "link_failed";

        /// <summary>Joins as a new peer. A client may connect again once its last connection has ended.</summary>
        public void Connect(IConnection connection) => Open(connection, null);

        /// <summary>Comes back as the same peer, with a fresh replica. The secret is by default this client's own.</summary>
        public void Resume(IConnection connection, string? secret = null)
        {
            secret ??= ResumeSecret;
            Open(connection, secret != "" ? secret : throw new InvalidOperationException("there is no session to resume"));
        }

        /// <summary>Leaves the match. From a callback, that happens at the end of the step.</summary>
        public void Disconnect()
        {
            leaving = link != null;
            if (leaving && !stepping) Step();
        }

        /// <summary>Runs the steps that are due after so many seconds, which may be none. Call it in every frame.</summary>
        public void Advance(double seconds)
        {
            if (!(seconds >= 0)) throw new ArgumentOutOfRangeException(nameof(seconds), "the time since the last frame is negative or NaN");
            owedTicks += Math.Min(seconds * TickRate, Math.Max(CatchUpSeconds * TickRate, 5));
            while (owedTicks >= 1)
            {
                owedTicks--;
                Step();
            }
        }

        /// <summary>Runs one step: it receives, runs the callbacks and the tick, predicts and sends.</summary>
        public void Step()
        {
            if (stepping) throw new InvalidOperationException("a callback cannot step the client");
            if (link == null) return;
            steps++;
            stepping = true;
            Disconnect? why;
            try
            {
                why = Exchange(link);
            }
            catch (WireException e)
            {
                why = link.SayGoodbye("malformed", e.Message);
            }
            finally
            {
                stepping = false;
            }
            if (why != null) End(link, why);
        }

        /// <summary>Asks to receive an interest group.</summary>
        public bool JoinGroup(uint group) => Session?.Calls.Subscribe(group, true) ?? Drop("tickwire.Subscribe", "not_ready");

        public bool LeaveGroup(uint group) => Session?.Calls.Subscribe(group, false) ?? Drop("tickwire.Subscribe", "not_ready");

        internal abstract NetworkEntity NewEntity();

        /// <summary>Takes the encoded settings of the match.</summary>
        protected virtual void ReadSettings(ref Reader r, WireType type) { }

        internal void CheckNotConnected()
        {
            if (link != null) throw new InvalidOperationException("the client is connected: call Disconnect first");
        }

        internal void RaiseTick()
        {
            try
            {
                OnTick?.Invoke();
            }
            catch (Exception e)
            {
                Fault("OnTick", e);
            }
        }

        internal void RaiseMasterChange() => Run("OnMasterChange", () => OnMasterChange?.Invoke(Master));

        internal void RaiseCorrection(NetworkEntity entity, uint tick, string component)
        {
            Stats.Corrections++;
            try
            {
                OnCorrection?.Invoke(entity, tick, component);
            }
            catch (Exception e)
            {
                Fault("OnCorrection", e);
            }
        }

        /// <summary>Calls <paramref name="loaded"/> once every handler has said that it is done.</summary>
        internal void LoadScene(string scene, Action loaded)
        {
            Delegate[] handlers = OnLoadScene?.GetInvocationList() ?? Array.Empty<Delegate>();
            var loading = new HashSet<int>(Enumerable.Range(0, handlers.Length));
            if (handlers.Length == 0) loaded();
            foreach (int i in loading.ToArray())
            {
                Run("OnLoadScene", () => ((Action<string, Action>)handlers[i])(scene, () =>
                {
                    if (loading.Remove(i) && loading.Count == 0) loaded();
                }));
            }
        }

        /// <summary>Runs the game's code. An exception is counted and logged, and the match goes on.</summary>
        internal void Run(string what, Action callback)
        {
            try
            {
                callback();
            }
            catch (Exception e)
            {
                Fault(what, e);
            }
        }

        internal void Fault(string what, Exception e)
        {
            Stats.Faults++;
            if (MayLog(what, "fault")) Log($"tickwire: {what} failed: {(e is WireException ? e.Message : e.ToString())}");
        }

        /// <summary>Counts and logs a call that does not run, and returns false.</summary>
        internal bool Drop(string method, string reason, string detail = "")
        {
            Stats.DroppedCalls++;
            if (MayLog(method, reason)) Log($"tickwire: {method} dropped: {reason}{(detail != "" ? ": " : "")}{detail}");
            return false;
        }

        private void Log(string line)
        {
            try
            {
                Config.Log?.Invoke(line);
            }
            catch (Exception)
            {
                // It cannot be logged, and must not leave a frame half applied.
                Stats.Faults++;
            }
        }

        private bool MayLog(string what, string reason)
        {
            if (loggedAt.TryGetValue((what, reason), out long last) && steps - last < LogSeconds * TickRate) return false;
            loggedAt[(what, reason)] = steps;
            return true;
        }

        private void Open(IConnection connection, string? resume)
        {
            CheckNotConnected();
            ResumeSecret = resume ?? "";
            (link, Session, Disconnected, Converged, leaving) = (new Link(connection), null, null, false, false);
            link.Send(MessageType.Hello, Json.Object(
                ("protocol", "1"), ("revision", "2"), ("game", Json.Quote(Manifest.Game)), ("version", Json.Optional(Manifest.Version)),
                ("schema", Json.Quote(schemaHash)), ("name", Json.Optional(Config.Name)), ("token", Json.Optional(Config.Token)),
                ("resume", Json.Optional(resume)), ("spectator", Config.Spectator ? "true" : null)));
            connection.Flush();
        }

        private Disconnect? Exchange(Link link)
        {
            link.ReadStream();
            if (Session == null && link.Peek(MessageType.Welcome, out Reader welcome))
            {
                link.Consume();
                if (Join(link, Json.Parse(welcome.Rest)) is string conflict) return link.SayGoodbye("schema_mismatch", conflict);
            }
            Session?.Receive();
            if (link.Peek(MessageType.Goodbye, out Reader body))
            {
                Json goodbye = Json.Parse(body.Rest);
                Converged = Session != null && goodbye["digest"].Exists && Session.Finish(goodbye["digest"].Text);
                return new Disconnect(goodbye["reason"].Text, goodbye["detail"].Text);
            }
            if (link.HasMessage) throw new WireException("the server sent a message that has no place here");
            if (link.Connection.Ended is Disconnect ended) return ended;
            if (link.SilentSteps > Config.Timeout.TotalSeconds * TickRate) return new Disconnect("timed_out", "the server is silent");
            if (!leaving) Session?.Play();
            Session?.Send();
            if (leaving) return link.SayGoodbye("left", "");
            link.Connection.Flush();
            return null;
        }

        /// <summary>Takes the welcome, or returns how the two builds conflict.</summary>
        private string? Join(Link link, Json welcome)
        {
            Manifest server = welcome["manifest"].Exists ? new Manifest(welcome["manifest"]) : Manifest;
            List<string> conflicts = Manifest.Conflicts(server);
            if (conflicts.Count > 0) return string.Join("; ", conflicts) + ". Generate the C# file again with `schema --csharp`.";

            PeerId = (uint)welcome.Integer("peer", 1, uint.MaxValue);
            TickRate = (int)welcome.Integer("tick_rate", 1, 240);
            ResumeSecret = welcome["resume"].Text;
            if (server.Settings != null)
            {
                string text = welcome["settings"].Text;
                var bytes = new byte[text.Length];
                if (!Convert.TryFromBase64String(text, bytes, out int size)) throw new WireException("the settings are not base64");
                var settings = new Reader(bytes, 0, size);
                server.Settings.Check(settings);
                ReadSettings(ref settings, server.Settings);
            }
            foreach (Declaration declaration in Declarations) declaration.Bind(server);
            Session = new Session(this, link, server, welcome);
            Run("OnConnect", () => OnConnect?.Invoke());
            return null;
        }

        private void End(Link ended, Disconnect why)
        {
            Session? session = Session;
            (link, Disconnected) = (null, why);
            ended.Connection.Close();
            session?.Stop();
            Run("OnDisconnect", () => OnDisconnect?.Invoke(why));
            session?.Replica.Clear(DespawnReason.Disconnected);
        }
    }

    /// <summary>A client whose entities are of the generated class.</summary>
    public abstract class NetworkClient<TEntity> : NetworkClient where TEntity : NetworkEntity
    {
        private readonly Func<TEntity> newEntity;

        protected NetworkClient(string manifest, ClientConfig? config, Func<TEntity> newEntity) : base(manifest, config) => this.newEntity = newEntity;

        /// <summary>Returns the entity with a NetID, or null while it is out of view and once it is gone.</summary>
        public TEntity? Find(uint netId) => Session?.Replica.Find(netId) is { IsSpawned: true } entity ? (TEntity)entity : null;

        internal override NetworkEntity NewEntity() => newEntity();
    }
}
