using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
    /// <summary>The entities that the client has, and their lives.</summary>
    internal sealed class Replica : IComponentEvents<NetTransform>
    {
        /// <summary>The confirmed entities that this client owns or holds.</summary>
        public readonly List<NetworkEntity> Controlled = new List<NetworkEntity>();

        private static readonly Func<NetTransform, NetTransform, float, NetTransform> MixTransforms = NetTransform.Lerp;
        private static readonly Func<Attachment, Attachment, float, Attachment> MixAttachments = Attachment.Lerp;

        private readonly Session session;
        private readonly Dictionary<uint, NetworkEntity> byId = new Dictionary<uint, NetworkEntity>();
        /// <summary>Also has the entities that are only predicted, and those whose despawn waits for the view.</summary>
        private readonly HashSet<NetworkEntity> alive = new HashSet<NetworkEntity>();

        public Replica(Session session) => this.session = session;

        public int Count => byId.Count;

        public NetworkEntity? Find(uint id) => byId.TryGetValue(id, out NetworkEntity? entity) ? entity : null;

        public NetworkEntity Create(KindInfo kind)
        {
            Manifest manifest = session.Manifest;
            NetworkEntity entity = session.Client.NewEntity();
            (entity.Session, entity.Info, entity.Slots) = (session, kind, new Slot?[manifest.Components.Length]);
            entity.Pose = (Slot<NetTransform>)SlotOf(entity, 0);
            if (kind.Attachable && manifest.Attachment >= 0) entity.Mount = (Slot<Attachment>)SlotOf(entity, manifest.Attachment);
            alive.Add(entity);
            return entity;
        }

        public void Name(NetworkEntity entity, uint id)
        {
            entity.NetId = id;
            byId.Add(id, entity);
        }

        public Slot SlotOf(NetworkEntity entity, int index)
        {
            if (entity.Slots[index] is Slot existing) return existing;
            ComponentInfo info = session.Manifest.Components[index];
            bool interpolated = entity.Info.Interpolated;
            Slot slot = index == 0 ? new Slot<NetTransform>(entity, info, Codecs.Transform, interpolated ? MixTransforms : null, this)
                : index == session.Manifest.Attachment ? new Slot<Attachment>(entity, info, Codecs.Attachment, interpolated ? MixAttachments : null, null)
                : info.Handle?.NewSlot(entity) ?? new Slot(entity, info);
            session.View.Watch(slot);
            return entity.Slots[index] = slot;
        }

        /// <summary>Shows the entity to the game, after its parents.</summary>
        public void Start(NetworkEntity entity, int depth = 0)
        {
            if (entity.IsSpawned || entity.IsGone) return;
            if (depth < View.MaxDepth && entity.Parent is NetworkEntity parent) Start(parent, depth + 1);
            if (entity.IsSpawned) return;
            (entity.IsSpawned, entity.PlaceInKind) = (true, entity.Kind.Entities.Count);
            entity.Kind.Entities.Add(entity);
            entity.Kind.RaiseStart(entity);
        }

        public void Stop(NetworkEntity entity, DespawnReason reason)
        {
            if (entity.IsGone) return;
            entity.IsGone = true;
            if (entity.IsSpawned)
            {
                if (entity.Pose.OnServer) entity.Transform = entity.LatestTransform;
                entity.Kind.RaiseStop(entity, reason);
                List<NetworkEntity> ofKind = entity.Kind.Entities;
                NetworkEntity last = ofKind[ofKind.Count - 1];
                ofKind[last.PlaceInKind = entity.PlaceInKind] = last;
                ofKind.RemoveAt(ofKind.Count - 1);
                entity.IsSpawned = false;
            }
            if (Find(entity.NetId) == entity) byId.Remove(entity.NetId);
            alive.Remove(entity);
            Controlled.Remove(entity);
            session.Predictor.Forget(entity);
            session.View.Forget(entity);
        }

        public void ReadDespawns(Reader section, uint stamp)
        {
            while (section.More)
            {
                ulong item = section.Varint();
                if (Find(Reader.Narrow(item >> 1)) is not NetworkEntity entity) continue;
                DespawnReason reason = (item & 1) != 0 ? DespawnReason.Destroyed : DespawnReason.OutOfView;
                // One that has left the view can come back at once, so only a destroyed one lingers.
                if (reason == DespawnReason.Destroyed && session.View.Waits(entity))
                {
                    entity.IsDestroyed = true;
                    session.View.DeferDespawn(entity, stamp);
                }
                else
                {
                    session.View.Release(all: false, of: entity);
                    Stop(entity, reason);
                }
            }
        }

        public void Clear(DespawnReason reason)
        {
            foreach (NetworkEntity entity in alive.OrderBy(e => e.NetId).ToArray()) Stop(entity, reason);
        }

        public string Digest()
        {
            var section = new ByteBuffer();
            foreach (NetworkEntity entity in byId.Values.OrderBy(e => e.NetId))
            {
                Slot[] slots = entity.Slots.Where(slot => slot is { OnServer: true, Info: { SpawnOnly: false } }).ToArray()!;
                section.Varint(entity.NetId);
                section.Count(Array.IndexOf(session.Manifest.Kinds, entity.Info));
                section.Varint(entity.Creator.Wire);
                section.Varint(entity.Owner.Wire);
                section.Varint(entity.Holder);
                section.Count(slots.Length);
                foreach (Slot slot in slots)
                {
                    section.Count(slot.Info.Index << 1);
                    section.Sized(slot.Wire.Span);
                }
            }
            return Hashes.Sha256(section.Span, 16);
        }

        /// <summary>Whether the game sees the server's value in every component that it does not control.</summary>
        public bool HoldsServerValues()
        {
            var value = new ByteBuffer();
            bool Holds(Slot? slot) => slot == null || slot.Controlled || slot.Info.SpawnOnly
                || (slot.Present == slot.OnServer && (!slot.Present || (slot.TryEncode(value.Clear(), slot.Type) && slot.Wire.Holds(value.Span))));
            return byId.Values.All(entity => entity.Slots.All(Holds));
        }

        void IComponentEvents<NetTransform>.Changed(NetworkEntity entity, in NetTransform was, in NetTransform now) => entity.Kind.RaiseMove(entity, was, now);

        void IComponentEvents<NetTransform>.AddedOrRemoved(NetworkEntity entity, bool added, NetTransform value) { }
    }
}
