using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Something that the game's schema declares. The generated file makes one for each.</summary>
    public abstract class Declaration
    {
        private protected Declaration(NetworkClient client, string name)
        {
            (Client, Name) = (client, name);
            client.Declarations.Add(this);
        }

        public string Name { get; }

        private protected NetworkClient Client { get; }

        public override string ToString() => Name;

        /// <summary>Finds the declaration in the server's manifest.</summary>
        internal abstract void Bind(Manifest server);

        private protected T Found<T>(T? info) where T : class =>
            info ?? throw new InvalidOperationException($"the generated file's manifest lacks {Name}: generate it again");
    }

    /// <summary>A kind of entity, or prefab.</summary>
    public abstract class Kind : Declaration
    {
        internal readonly List<NetworkEntity> Entities = new List<NetworkEntity>();
        internal KindInfo Info = null!;

        private protected Kind(NetworkClient client, string name) : base(client, name) { }

        /// <summary>
        /// Whether this client predicts its own entities, if the kind is declared predicted. Turn it off before connecting if the
        /// step function has no copy in C#. The entities then still send their inputs, and are shown as any other client's are.
        /// </summary>
        public bool Predicts { get; set; } = true;

        internal override void Bind(Manifest server) => (Info = Found(Array.Find(server.Kinds, k => k.Name == Name))).Handle = this;

        internal abstract void RaiseStart(NetworkEntity entity);

        internal abstract void RaiseStop(NetworkEntity entity, DespawnReason reason);

        internal abstract void RaiseMove(NetworkEntity entity, in NetTransform was, in NetTransform now);

        internal abstract void RaiseControlChange(NetworkEntity entity, Owner owner, uint holder);

        internal abstract void RunStep(NetworkEntity entity, Step step);
    }

    public sealed class Kind<TEntity> : Kind where TEntity : NetworkEntity
    {
        private Action<TEntity, Step>? simulate;

        public Kind(NetworkClient client, string name) : base(client, name) { }

        /// <summary>The entity has come to this client. Read its first values here.</summary>
        public event Action<TEntity>? OnStartClient;

        /// <summary>The entity is leaving this client, and can still be read.</summary>
        public event Action<TEntity, DespawnReason>? OnStopClient;

        /// <summary>A new Transform has come from the server. It gives the old one and the new.</summary>
        public event Action<TEntity, NetTransform, NetTransform>? OnMove;

        public event Action<TEntity, Owner, Owner>? OnOwnerChange;

        public event Action<TEntity, uint, uint>? OnHolderChange;

        public EntityList<TEntity> All => new EntityList<TEntity>(Entities, false);

        /// <summary>The entities that this client owns.</summary>
        public EntityList<TEntity> Mine => new EntityList<TEntity>(Entities, true);

        /// <summary>Sets the step function that needs no input. It must do what the server's does.</summary>
        public void Simulate(Action<TEntity, Step> step) => simulate = step;

        /// <summary>Predicts a spawn, in a step function. It returns null if the client has already heard of that tick.</summary>
        public TEntity? Spawn(Step step) => (TEntity?)step.Entity.Session.Predictor.Spawn(Info, step);

        internal override void RaiseStart(NetworkEntity entity) => Client.Run(Name + ".OnStartClient", () => OnStartClient?.Invoke((TEntity)entity));

        internal override void RaiseStop(NetworkEntity entity, DespawnReason reason) =>
            Client.Run(Name + ".OnStopClient", () => OnStopClient?.Invoke((TEntity)entity, reason));

        internal override void RaiseMove(NetworkEntity entity, in NetTransform was, in NetTransform now) => OnMove?.Invoke((TEntity)entity, was, now);

        internal override void RaiseControlChange(NetworkEntity entity, Owner owner, uint holder)
        {
            if (owner != entity.Owner) Client.Run(Name + ".OnOwnerChange", () => OnOwnerChange?.Invoke((TEntity)entity, owner, entity.Owner));
            if (holder != entity.Holder) Client.Run(Name + ".OnHolderChange", () => OnHolderChange?.Invoke((TEntity)entity, holder, entity.Holder));
        }

        internal override void RunStep(NetworkEntity entity, Step step) => simulate?.Invoke((TEntity)entity, step);
    }

    /// <summary>Some of a kind's entities, in no set order. A foreach over it allocates nothing.</summary>
    public struct EntityList<TEntity> : IEnumerable<TEntity>, IEnumerator<TEntity> where TEntity : NetworkEntity
    {
        private readonly List<NetworkEntity> entities;
        private readonly bool onlyOwned;
        private int index;

        internal EntityList(List<NetworkEntity> entities, bool onlyOwned) => (this.entities, this.onlyOwned, index) = (entities, onlyOwned, -1);

        public readonly TEntity Current => (TEntity)entities[index];

        readonly object System.Collections.IEnumerator.Current => Current;

        /// <summary>One of the entities, or null if there is none.</summary>
        public readonly TEntity? One
        {
            get
            {
                EntityList<TEntity> list = GetEnumerator();
                return list.MoveNext() ? list.Current : null;
            }
        }

        public readonly EntityList<TEntity> GetEnumerator() => new EntityList<TEntity>(entities, onlyOwned);

        readonly IEnumerator<TEntity> IEnumerable<TEntity>.GetEnumerator() => GetEnumerator();

        readonly System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => GetEnumerator();

        public bool MoveNext()
        {
            do index++;
            while (index < entities.Count && onlyOwned && !entities[index].IsOwned);
            return index < entities.Count;
        }

        void System.Collections.IEnumerator.Reset() => index = -1;

        readonly void IDisposable.Dispose() { }
    }
}
