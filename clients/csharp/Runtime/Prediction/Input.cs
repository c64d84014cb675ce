using System;

namespace Tickwire
{
    /// <summary>One tick of one entity's prediction.</summary>
    public readonly struct Step
    {
        internal readonly NetworkEntity Entity;
        /// <summary>The tick of the input, which is earlier than Tick for a press that acts late.</summary>
        internal readonly uint InputTick;

        internal Step(NetworkEntity entity, uint tick, uint inputTick, bool guessed) =>
            (Entity, Tick, InputTick, Guessed, Replay) = (entity, tick, inputTick, guessed, entity.Session.Predictor.Replaying);

        public uint Tick { get; }

        /// <summary>Set when the tick is run again after a correction. Calls do nothing then, and no effect should be played.</summary>
        public bool Replay { get; }

        /// <summary>Set when the tick has no input of its own.</summary>
        public bool Guessed { get; }

        public float DeltaTime => Entity.Session.Client.DeltaTime;

        /// <summary>Where this client showed another entity in this tick. The server sees a parent there too.</summary>
        public NetTransform TransformOf(NetworkEntity other) => other == Entity ? other.Transform : Entity.Session.View.SeenAt(other, Tick);

        /// <summary>Attaches the entity that is stepped, at a pose on a parent or else where it is.</summary>
        public void Attach(NetworkEntity parent, NetTransform? local = null)
        {
            Slot<Attachment> mount = Entity.Mount ?? throw new InvalidOperationException($"{Entity} is not attachable");
            if (parent.NetId == 0 || parent.IsGone) throw new InvalidOperationException("the parent is not confirmed, or is gone");
            NetworkEntity? above = parent;
            for (int depth = 0; above != null && depth < View.MaxDepth; depth++, above = above.Parent)
            {
                if (above == Entity) throw new InvalidOperationException($"{Entity} would be its own parent");
            }
            NetTransform on = TransformOf(parent);
            if (local != null) Entity.Transform = on.ToWorld(local.Value);
            (mount.Value, mount.Present) = (new Attachment { Parent = parent.NetId, Local = local ?? on.ToLocal(Entity.Transform) }, true);
        }

        /// <summary>Leaves the entity that is stepped where it is, with no parent.</summary>
        public void Detach()
        {
            if (Entity.Mount != null) (Entity.Mount.Value, Entity.Mount.Present) = (default, false);
        }
    }

    /// <summary>A type of input.</summary>
    public abstract class InputDeclaration : Declaration
    {
        internal InputInfo Info = null!;

        private protected InputDeclaration(NetworkClient client, string name) : base(client, name) { }

        internal override void Bind(Manifest server) => (Info = Found(Array.Find(server.Inputs, i => i.Name == Name))).Handle = this;

        /// <summary>Runs the step function on an encoded input, or on the zero value.</summary>
        internal abstract void RunStep(Step step, Reader? value);
    }

    public sealed class Input<TEntity, T> : InputDeclaration where TEntity : NetworkEntity
    {
        private readonly Codec<T> codec;
        private readonly ByteBuffer bytes = new ByteBuffer(InputInfo.MaxBytes);
        private Action<TEntity, T, Step>? simulate;

        public Input(NetworkClient client, string name, Codec<T> codec) : base(client, name) => this.codec = codec;

        /// <summary>Sets the step function. It must do what the server's does, within the tolerance.</summary>
        public void Simulate(Action<TEntity, T, Step> step) => simulate = step;

        /// <summary>Sets an entity's input for this tick or, outside OnTick, for the next. A refusal is logged, and gives false.</summary>
        public bool Set(TEntity entity, in T value)
        {
            Session session = entity.Session;
            if (entity.IsGone || entity.NetId == 0) return Client.Drop(Name, "unknown_entity");
            if (!entity.IsOwned) return Client.Drop(Name, "not_owner");
            if (!session.Clock.RunsAhead) return Client.Drop(Name, "wrong_side", "the server speaks only revision 1");
            try
            {
                codec.Write(bytes.Clear(), Info.Type, value);
            }
            catch (WireException e)
            {
                return Client.Drop(Name, "unencodable", e.Message);
            }
            if (bytes.Length + Info.Presses.Length > InputInfo.MaxBytes) return Client.Drop(Name, "too_large");
            InputBuffer buffer = entity.Inputs[Info.Index] ??= new InputBuffer(Info, session.Clock.History);
            buffer.Set(session.Ticking ? session.Clock.Tick : session.Clock.Tick + 1, bytes);
            return true;
        }

        internal override void RunStep(Step step, Reader? value)
        {
            Reader r = value.GetValueOrDefault();
            simulate?.Invoke((TEntity)step.Entity, value != null ? codec.Read(ref r, Info.Type) : default!, step);
        }
    }
}
