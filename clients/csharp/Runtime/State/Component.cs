using System;

namespace Tickwire
{
    /// <summary>A replicated component.</summary>
    public abstract class ComponentDeclaration : Declaration
    {
        internal ComponentInfo Info = null!;

        private protected ComponentDeclaration(NetworkClient client, string name) : base(client, name) { }

        /// <summary>Whether the entity has the component.</summary>
        public bool Has(NetworkEntity entity) => entity.Slots[Info.Index] is { Present: true };

        /// <summary>Removes the component, as a step function may. Nothing is sent.</summary>
        public void Remove(NetworkEntity entity)
        {
            if (entity.Slots[Info.Index] is Slot slot) slot.Present = false;
        }

        internal override void Bind(Manifest server) => (Info = Found(Array.Find(server.Components, c => c.Name == Name))).Handle = this;

        internal abstract Slot NewSlot(NetworkEntity entity);
    }

    /// <summary>What a slot tells of the server's values.</summary>
    internal interface IComponentEvents<T>
    {
        void Changed(NetworkEntity entity, in T was, in T now);

        void AddedOrRemoved(NetworkEntity entity, bool added, T value);
    }

    public sealed class Component<TEntity, T> : ComponentDeclaration, IComponentEvents<T> where TEntity : NetworkEntity
    {
        private readonly Codec<T> codec;
        private Func<T, T, float, T>? mix;

        public Component(NetworkClient client, string name, Codec<T> codec) : base(client, name) => this.codec = codec;

        /// <summary>A new value has come from the server. It gives the old one and the new, and does not run for a spawn.</summary>
        public event Action<TEntity, T, T>? OnChange;

        /// <summary>The server has added the component to an entity that the client already had.</summary>
        public event Action<TEntity, T>? OnAdd;

        /// <summary>The server has removed the component. It gives the last value.</summary>
        public event Action<TEntity, T>? OnRemove;

        /// <summary>The entity's value, to read or write. It throws if the entity lacks the component.</summary>
        public ref T Of(TEntity entity) => ref SlotOf(entity).Value;

        /// <summary>The newest value from the server, whatever is predicted, assumed or interpolated.</summary>
        public T Latest(TEntity entity) => entity.Slots[Info.Index] is Slot<T> slot ? slot.Latest : default!;

        /// <summary>The value to draw in this frame, if the component is interpolated.</summary>
        public T Drawn(TEntity entity) => SlotOf(entity).At(entity.Session.Clock.ViewTime + Client.Fraction);

        /// <summary>Sets the component, and adds it if need be, as a step function may.</summary>
        public void Set(TEntity entity, T value)
        {
            var slot = (Slot<T>)entity.Session.Replica.SlotOf(entity, Info.Index);
            (slot.Value, slot.Present) = (value, true);
        }

        /// <summary>Shows the effect of a reliable call that was just made, until the server has handled that call.</summary>
        public bool Assume(TEntity entity, T value)
        {
            Slot<T> slot = SlotOf(entity);
            bool sent = entity.Session.Calls.Confirmations.Add(entity, _ =>
            {
                if (--slot.Assumptions == 0) slot.Resume();
            });
            if (sent) slot.Assume(value);
            return sent;
        }

        /// <summary>Shows the component at the view time, by a function that mixes two values. Call it before connecting.</summary>
        public void Interpolate(Func<T, T, float, T> mix) => this.mix = mix;

        internal override Slot NewSlot(NetworkEntity entity) => new Slot<T>(entity, Info, codec, mix, this);

        void IComponentEvents<T>.Changed(NetworkEntity entity, in T was, in T now) => OnChange?.Invoke((TEntity)entity, was, now);

        void IComponentEvents<T>.AddedOrRemoved(NetworkEntity entity, bool added, T value) => (added ? OnAdd : OnRemove)?.Invoke((TEntity)entity, value);

        private Slot<T> SlotOf(TEntity entity) =>
            entity.Slots[Info.Index] is Slot<T> { Present: true } slot ? slot : throw new InvalidOperationException($"{entity} has no {Name}");
    }
}
