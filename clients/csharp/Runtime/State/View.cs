using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Shows entities at the view time, and holds back what waits for it.</summary>
    internal sealed class View
    {
        /// <summary>An entity with more parents above it, or in a cycle, is shown by its own Transform.</summary>
        public const int MaxDepth = 64;
        /// <summary>Once so many bytes wait for the view, all take effect at once.</summary>
        private const int MaxWaitingBytes = 8 << 20, EventBytes = 64;

        private struct Waiting
        {
            public NetworkEntity Entity;
            public uint Tick, From, Made;
            public bool Despawn;
            public MethodInfo? Method;
            public ByteBuffer? Args;
        }

        private readonly Session session;
        private readonly HashSet<Slot> interpolated = new HashSet<Slot>();
        private readonly HashSet<NetworkEntity> attachable = new HashSet<NetworkEntity>();
        private readonly List<Waiting> waiting = new List<Waiting>();
        private readonly BufferPool pool = new BufferPool();
        private int waitingBytes;

        public View(Session session) => this.session = session;

        /// <summary>The oldest moment that may still be asked for. A rider's replay needs its parent's past.</summary>
        public double KeepFrom { get; private set; }

        public void Watch(Slot slot)
        {
            if (slot.Interpolated) interpolated.Add(slot);
            if (slot.Info.Index == session.Manifest.Attachment && slot.Entity.Info.Attachable) attachable.Add(slot.Entity);
        }

        public void Forget(NetworkEntity entity)
        {
            attachable.Remove(entity);
            foreach (Slot? slot in entity.Slots)
            {
                if (slot != null) interpolated.Remove(slot);
            }
        }

        public bool Waits(NetworkEntity entity) => entity.Info.OnViewTime && !entity.IsOwned && !session.Ending && entity.Mount is not { OnServer: true };

        public void DeferSpawn(NetworkEntity entity, uint tick) => Defer(new Waiting { Entity = entity, Tick = tick });

        public void DeferDespawn(NetworkEntity entity, uint tick) => Defer(new Waiting { Entity = entity, Tick = tick, Despawn = true });

        public void DeferCall(NetworkEntity entity, uint tick, MethodInfo method, in CallReader call) =>
            Defer(new Waiting { Entity = entity, Tick = tick, Method = method, From = call.From, Made = call.Made, Args = pool.Copy(call.Args.Rest) });

        /// <summary>Runs all that waits, or all that waits on one entity, or else what the view has reached.</summary>
        public void Release(bool all, NetworkEntity? of = null)
        {
            if (of is { Info: { OnViewTime: false } }) return;
            int kept = 0;
            for (int i = 0; i < waiting.Count; i++)
            {
                Waiting w = waiting[i];
                bool due = of != null ? w.Entity == of : all || !Waits(w.Entity) || w.Tick <= session.Clock.ViewTime - w.Entity.Info.ViewDelay;
                if (!due)
                {
                    waiting[kept++] = w;
                    continue;
                }
                waitingBytes -= EventBytes + (w.Args?.Length ?? 0);
                session.Replica.Start(w.Entity);
                if (w.Despawn) session.Replica.Stop(w.Entity, DespawnReason.Destroyed);
                if (w.Args == null) continue;
                session.Calls.Run(w.Method!, w.Entity, w.From, w.Made, w.Args.Read());
                pool.Return(w.Args);
            }
            waiting.RemoveRange(kept, waiting.Count - kept);
        }

        public void Show()
        {
            Clock clock = session.Clock;
            KeepFrom = clock.ViewTime - 2 - (attachable.Count > 0 ? Math.Min(clock.History, Math.Max(0, clock.Tick - clock.ViewTime)) : 0);
            ShowAt(clock.ViewTime);
            PlaceChildren();
            Release(all: false);
        }

        /// <summary>Shows the newest state of everything.</summary>
        public void Settle()
        {
            Release(all: true);
            ShowAt(double.MaxValue);
            foreach (NetworkEntity entity in attachable) entity.Pose.Resume();
        }

        public void PlaceChildren()
        {
            foreach (NetworkEntity entity in attachable)
            {
                if (entity.Parent != null) entity.Transform = Placed(entity, 0);
                else if (!entity.Pose.Interpolated && !entity.Pose.Controlled) entity.Transform = entity.LatestTransform;
            }
        }

        /// <summary>The Transform that the client showed in one of its ticks.</summary>
        public NetTransform SeenAt(NetworkEntity entity, uint tick, int depth = 0)
        {
            if (entity.Prediction != null) return entity.Prediction.TransformAt(tick);
            double time = session.Clock.ViewTimeAt(tick);
            Attachment mount = entity.Mount?.At(time) ?? default;
            return ParentOf(mount, depth) is NetworkEntity parent ? SeenAt(parent, tick, depth + 1).ToWorld(mount.Local) : entity.Pose.At(time);
        }

        public NetTransform Drawn(NetworkEntity entity, float fraction, int depth = 0)
        {
            double time = session.Clock.ViewTime + fraction;
            Prediction? prediction = entity.Prediction;
            Attachment mount = entity.Mount?.At(time) ?? default;
            if (prediction != null && prediction.PreviousMount.Parent == mount.Parent) mount = Attachment.Lerp(prediction.PreviousMount, mount, fraction);
            NetTransform drawn = ParentOf(mount, depth) is NetworkEntity parent ? Drawn(parent, fraction, depth + 1).ToWorld(mount.Local)
                : prediction != null ? NetTransform.Lerp(prediction.Previous, entity.Transform, fraction)
                : entity.Pose.At(time);
            return prediction?.Eased(drawn, fraction) ?? drawn;
        }

        private void ShowAt(double time)
        {
            foreach (Slot slot in interpolated)
            {
                try
                {
                    slot.Show(time);
                }
                catch (Exception e)
                {
                    session.Client.Fault(slot.Info.Name + ".Interpolate", e);
                }
            }
        }

        private NetTransform Placed(NetworkEntity entity, int depth) =>
            entity.Mount != null && ParentOf(entity.Mount.Value, depth) is NetworkEntity parent
                ? Placed(parent, depth + 1).ToWorld(entity.Mount.Value.Local)
                : entity.Transform;

        private NetworkEntity? ParentOf(in Attachment mount, int depth) => mount.Parent != 0 && depth < MaxDepth ? session.Replica.Find(mount.Parent) : null;

        private void Defer(Waiting w)
        {
            waiting.Add(w);
            waitingBytes += EventBytes + (w.Args?.Length ?? 0);
            if (waitingBytes > MaxWaitingBytes) Release(all: true);
        }
    }
}
