using System;

namespace Tickwire
{
    public enum DespawnReason
    {
        Destroyed,
        /// <summary>The client no longer observes the entity, or the scene has changed.</summary>
        OutOfView,
        Disconnected,
        /// <summary>The client predicted the spawn, and the server did not make it.</summary>
        Withdrawn,
    }

    /// <summary>A networked entity. The generated file derives a class with the game's components and calls.</summary>
    public abstract class NetworkEntity
    {
        internal Session Session = null!;
        internal KindInfo Info = null!;
        internal Slot?[] Slots = Array.Empty<Slot?>();
        internal Slot<NetTransform> Pose = null!;
        /// <summary>Set for an attachable kind.</summary>
        internal Slot<Attachment>? Mount;
        /// <summary>The parts that a State record's mask counts.</summary>
        internal (Slot Slot, int Part)[] Parts = Array.Empty<(Slot, int)>();
        internal InputBuffer?[] Inputs = Array.Empty<InputBuffer?>();
        internal Prediction? Prediction;
        internal readonly MotionHistory Motion = new MotionHistory();
        /// <summary>The ticks of the spawn, of the state that is held, and of its streamed components.</summary>
        internal uint SpawnTick, StateTick, StreamedTick;
        /// <summary>Whether the frame being applied has a Motion item for the entity that is yet to be used.</summary>
        internal bool HasItem;
        /// <summary>How many requests for control are unanswered, and whether the last word was a request.</summary>
        internal int HoldRequests;
        internal bool WantsControl, Releasing;
        /// <summary>A destroyed entity lingers while its despawn waits for the view, and is gone after that.</summary>
        internal bool IsDestroyed, IsGone;
        internal int PlaceInKind;

        /// <summary>The same on every side, and never reused. It is 0 until a predicted spawn is confirmed.</summary>
        public uint NetId { get; internal set; }

        public Kind Kind => Info.Handle!;

        public Owner Owner { get; internal set; }

        public Owner Creator { get; internal set; }

        /// <summary>The client that controls this shared object, or 0.</summary>
        public uint Holder { get; internal set; }

        public bool IsOwned => Owner.Peer == Session.Client.PeerId;

        public bool IsHeld => Holder == Session.Client.PeerId;

        /// <summary>True from OnStartClient until after OnStopClient.</summary>
        public bool IsSpawned { get; internal set; }

        /// <summary>For the game's own use, such as the object that draws the entity.</summary>
        public object? UserData { get; set; }

        /// <summary>The Transform in this tick: predicted, interpolated, written here, or else the server's.</summary>
        public ref NetTransform Transform => ref Pose.Value;

        public ref Vec3 Position => ref Pose.Value.Position;

        /// <summary>The newest Transform from the server.</summary>
        public NetTransform LatestTransform => Pose.Latest;

        /// <summary>Where to draw the entity in this frame: between two ticks, and with corrections eased.</summary>
        public NetTransform DrawnTransform => Session.View.Drawn(this, Session.Client.Fraction);

        /// <summary>The entity that this one is attached to.</summary>
        public NetworkEntity? Parent => Mount == null ? null : Session.Replica.Find(Mount.Value.Parent);

        /// <summary>The pose on the parent, or the Transform if there is none.</summary>
        public NetTransform LocalTransform => Parent != null ? Mount!.Value.Local : Transform;

        public bool CanTakeControl => Info.Shared && (Holder == 0 || IsHeld);

        protected NetworkClient Network => Session.Client;

        /// <summary>Asks to own the entity. Unless this returns false, the answer comes exactly once.</summary>
        public bool RequestOwnership(Action<bool>? answer = null) =>
            Session.Calls.SendFlag("tickwire.Own", this, true) && Session.Calls.Confirmations.Add(this, alive => answer?.Invoke(alive && IsOwned));

        public bool ReleaseOwnership() => IsOwned ? Session.Calls.SendFlag("tickwire.Own", this, false) : Network.Drop("tickwire.Own", "not_owner");

        /// <summary>Asks to hold a shared object. Its Transform may be written at once, and snaps back if another client wins.</summary>
        public bool TakeControl(Action<bool>? answer = null)
        {
            if (!Info.Shared) return Network.Drop("tickwire.Hold", "wrong_side", $"the kind {Info.Name} is not shared");
            if (!Session.Calls.SendFlag("tickwire.Hold", this, true)) return false;
            (WantsControl, Releasing) = (true, false);
            return AwaitHolder(answer);
        }

        /// <summary>Lets go of a shared object where it now is.</summary>
        public bool ReleaseControl()
        {
            if (!IsHeld && !WantsControl) return Network.Drop("tickwire.Hold", "not_owner", "this client does not hold the entity");
            if (!IsHeld || Releasing)
            {
                ByteBuffer place = new ByteBuffer(), args = new ByteBuffer();
                if (!Pose.TryEncode(place, Pose.Type)) return false;
                args.Sized(place.Span);
                if (!Session.Calls.SendBuiltin("tickwire.Place", this, args.Span)) return false;
            }
            if (!Session.Calls.SendFlag("tickwire.Hold", this, false)) return false;
            (WantsControl, Releasing) = (false, true);
            return AwaitHolder(null);
        }

        public override string ToString() => $"{Info.Name} {NetId}";

        private bool AwaitHolder(Action<bool>? answer)
        {
            bool sent = Session.Calls.Confirmations.Add(this, alive =>
            {
                if (--HoldRequests == 0)
                {
                    (WantsControl, Releasing) = (false, false);
                    Pose.Resume();
                }
                answer?.Invoke(alive && IsHeld);
            });
            if (sent) HoldRequests++;
            return sent;
        }
    }
}
