using System;

namespace Tickwire
{
    /// <summary>What a handler knows of its call.</summary>
    public readonly struct Call<TEntity> where TEntity : NetworkEntity
    {
        private readonly TEntity? entity;

        internal Call(TEntity? entity, uint from, uint tick) => (this.entity, From, Tick) = (entity, from, tick);

        /// <summary>The entity that was called. A message has none, and this then throws.</summary>
        public TEntity Entity => entity ?? throw new InvalidOperationException("a message has no entity");

        /// <summary>The client that made the call, or 0 for the server.</summary>
        public uint From { get; }

        /// <summary>The tick in which the call was made.</summary>
        public uint Tick { get; }
    }

    /// <summary>Whom a relay goes to.</summary>
    public readonly struct RelayTarget
    {
        private readonly int audience;
        private readonly uint[]? peers;

        private RelayTarget(int audience, uint[]? peers = null) => (this.audience, this.peers) = (audience, peers);

        /// <summary>The caller at once, and then the others.</summary>
        public static RelayTarget All => new RelayTarget(0);

        public static RelayTarget AllViaServer => new RelayTarget(1);

        public static RelayTarget Others => new RelayTarget(2);

        public static RelayTarget Owner => new RelayTarget(3);

        public static RelayTarget AllButOwner => new RelayTarget(4);

        public static RelayTarget Master => new RelayTarget(5);

        internal bool RunsHere => audience == 0;

        /// <summary>Whether the server keeps a buffered call for this target.</summary>
        internal bool CanBuffer => audience is <= 2 or 4;

        public static RelayTarget Peers(params uint[] peers) => new RelayTarget(6, peers);

        internal void Write(ByteBuffer w)
        {
            w.Count(audience);
            if (peers == null) return;
            w.Count(peers.Length);
            foreach (uint peer in peers) w.Varint(peer);
        }
    }

    /// <summary>A declared RPC.</summary>
    public abstract class Method : Declaration
    {
        /// <summary>Null if the server's build lacks the method.</summary>
        internal MethodInfo? Info;

        private protected Method(NetworkClient client, string name) : base(client, name) { }

        internal override void Bind(Manifest server)
        {
            Info = server.Partner(Found(Array.Find(Client.Manifest.Methods, m => m.Name == Name)), Client.Manifest);
            if (Info != null) Info.Handle = this;
        }

        /// <summary>Runs the handler, and returns false if there is none.</summary>
        internal abstract bool Receive(NetworkEntity? entity, uint from, uint made, Reader args);

        /// <summary>Returns the session's calls if this one can be made now.</summary>
        private protected Calls? Begin(NetworkEntity? entity)
        {
            if (!Client.IsConnected) Client.Drop(Name, "not_ready");
            else if (Info == null) Client.Drop(Name, "unknown_method");
            else if (Client.Session!.Calls.Allows(Info, entity)) return Client.Session.Calls;
            return null;
        }

        private protected bool Encode<T>(ByteBuffer w, Codec<T> codec, WireType type, in T value)
        {
            try
            {
                codec.Write(w, type, value);
                return true;
            }
            catch (WireException e)
            {
                return Client.Drop(Name, "unencodable", e.Message);
            }
        }
    }

    public sealed class Method<TEntity, T> : Method where TEntity : NetworkEntity
    {
        private readonly Codec<T> codec;

        public Method(NetworkClient client, string name, Codec<T> codec) : base(client, name) => this.codec = codec;

        public event Action<Call<TEntity>, T>? OnCall;

        /// <summary>Queues a call for the end of the step. One that is dropped is logged, and gives false.</summary>
        public bool Send(TEntity? entity, in T args, RelayTarget? target = null)
        {
            if (Begin(entity) is not Calls calls) return false;
            if (target is { CanBuffer: false } && Info!.Buffered) return Client.Drop(Name, "malformed", "a buffered relay cannot have this target");
            ByteBuffer bytes = calls.Args.Clear();
            target?.Write(bytes);
            int start = bytes.Length;
            if (!Encode(bytes, codec, Info!.Args, args) || !calls.Queue(Info, entity, bytes.Span)) return false;
            if (target is { RunsHere: true }) calls.Run(Info, entity, Client.PeerId, Client.Tick, new Reader(bytes.Data, start, bytes.Length));
            return true;
        }

        internal override bool Receive(NetworkEntity? entity, uint from, uint made, Reader args)
        {
            Action<Call<TEntity>, T>? handler = OnCall;
            handler?.Invoke(new Call<TEntity>((TEntity?)entity, from, made), codec.Read(ref args, Info!.Args));
            return handler != null;
        }
    }
}
