using System;

namespace Tickwire
{
    /// <summary>One component of one entity: the server's bytes and, in the derived class, the game's value.</summary>
    internal class Slot
    {
        public readonly NetworkEntity Entity;
        public readonly ComponentInfo Info;
        public readonly WireType Type, ExactType;
        public readonly ByteBuffer Wire = new ByteBuffer();
        /// <summary>The last value that this client wrote. It is set while the client may write.</summary>
        public ByteBuffer? Sent;
        /// <summary>Whether the server has the component, and whether the game sees it. Only a prediction makes them differ.</summary>
        public bool OnServer, Present;
        public bool Predicted, Changed;
        public int Assumptions;

        /// <summary>Where each part ends in Wire.</summary>
        private readonly int[] ends;

        public Slot(NetworkEntity entity, ComponentInfo info)
        {
            (Entity, Info) = (entity, info);
            (Type, ExactType) = (info.Type ?? entity.Info.Transform, info.Exact ?? entity.Info.ExactTransform);
            ends = new int[Type.Parts];
        }

        public bool Writable => Sent != null;

        /// <summary>Whether the value is this client's, so that the server's does not replace it.</summary>
        public bool Controlled => Predicted || Writable || Assumptions > 0 || (Entity.HoldRequests > 0 && Info.Index == 0);

        public virtual bool Interpolated => false;

        public ReadOnlySpan<byte> Part(int part) => Wire.Data.AsSpan(Start(part), ends[part] - Start(part));

        /// <summary>Checks and takes a whole value, and returns whether it differs from the last.</summary>
        public bool SetWhole(Reader value)
        {
            if (OnServer && Wire.Holds(value.Rest)) return false;
            int start = value.Position;
            for (int i = 0; i < ends.Length; i++)
            {
                Type.Part(i).Skip(ref value);
                ends[i] = value.Position - start;
            }
            value.Finish();
            Wire.Set(value.Since(start));
            return true;
        }

        /// <summary>Takes a part that has been checked, and returns whether it differs from the last.</summary>
        public bool SetPart(int part, ReadOnlySpan<byte> value)
        {
            ReadOnlySpan<byte> old = Part(part);
            if (value.SequenceEqual(old)) return false;
            Wire.Replace(Start(part), ends[part], value);
            for (int i = part; i < ends.Length; i++) ends[i] += value.Length - old.Length;
            return true;
        }

        /// <summary>Takes the Transform of a Motion item, and returns whether it differs from the last.</summary>
        public bool SetTransform(in MotionSample sample, ByteBuffer scratch)
        {
            Type[0].WriteSteps(scratch.Clear(), sample.X);
            ends[0] = scratch.Length;
            Type[1].WriteSteps(scratch, sample.Y);
            ends[1] = scratch.Length;
            Type[2].WriteSteps(scratch, sample.Z);
            ends[2] = scratch.Length;
            scratch.Fixed(sample.Rotation, 4);
            ends[3] = scratch.Length;
            if (Wire.Holds(scratch.Span)) return false;
            Wire.Set(scratch.Span);
            return true;
        }

        /// <summary>Encodes the game's value. One that cannot travel is a fault of the game.</summary>
        public bool TryEncode(ByteBuffer w, WireType type)
        {
            try
            {
                Encode(w, type);
                return true;
            }
            catch (WireException e)
            {
                Entity.Session.Client.Fault("encoding " + Info.Name, e);
                return false;
            }
        }

        /// <summary>Makes the game's value the server's again, unless this client still controls it.</summary>
        public void Resume()
        {
            if (!Controlled) Revert();
        }

        public void Revert()
        {
            Present = OnServer;
            Reader wire = Wire.Read();
            if (OnServer) Load(ref wire, Type);
            else Reset();
        }

        /// <summary>Decodes the server's new value, as of a tick. A jump is not interpolated across.</summary>
        public virtual void Publish(uint tick, uint restedUntil, bool jump) { }

        public virtual void RaiseChange() { }

        /// <summary>Returns what tells the game that the server has added the component, or has removed it as it now is.</summary>
        public virtual Action? Announce(bool added) => null;

        public virtual void Show(double viewTime) { }

        /// <summary>Sets the game's value.</summary>
        public virtual void Load(ref Reader r, WireType type) => type.Skip(ref r);

        protected virtual void Reset() { }

        protected virtual void Encode(ByteBuffer w, WireType type) => w.Bytes(Wire.Span);

        private int Start(int part) => part == 0 ? 0 : ends[part - 1];
    }

    internal sealed class Slot<T> : Slot
    {
        public readonly Track<T>? Track;
        public T Value = default!, Latest = default!;

        private readonly Codec<T> codec;
        private readonly IComponentEvents<T>? events;
        private T was = default!;

        public Slot(NetworkEntity entity, ComponentInfo info, Codec<T> codec, Func<T, T, float, T>? mix, IComponentEvents<T>? events) : base(entity, info)
        {
            (this.codec, this.events) = (codec, events);
            if (mix != null) Track = new Track<T>(mix);
        }

        public override bool Interpolated => Track != null;

        /// <summary>The value at a view time.</summary>
        public T At(double viewTime) => Track is { IsEmpty: false } && !Controlled ? Track.At(viewTime - Entity.Info.ViewDelay) : Value;

        public void Assume(T value)
        {
            Value = value;
            Assumptions++;
        }

        public override void Publish(uint tick, uint restedUntil, bool jump)
        {
            (was, Latest) = (Latest, Decode());
            if (!Controlled && (Track == null || Track.IsEmpty)) Value = Latest;
            Track?.Add(tick, Latest, restedUntil, jump, Entity.Session.View.KeepFrom - Entity.Info.ViewDelay);
        }

        public override void RaiseChange() => events?.Changed(Entity, was, Latest);

        public override Action? Announce(bool added)
        {
            if (events == null) return null;
            T value = Decode();
            Latest = default!;
            Track?.Clear();
            return () => events.AddedOrRemoved(Entity, added, value);
        }

        public override void Show(double viewTime) => Value = At(viewTime);

        public override void Load(ref Reader r, WireType type) => Value = codec.Read(ref r, type);

        protected override void Reset() => Value = default!;

        protected override void Encode(ByteBuffer w, WireType type) => codec.Write(w, type, Value);

        private T Decode()
        {
            Reader wire = Wire.Read();
            return OnServer ? codec.Read(ref wire, Type) : default!;
        }
    }
}
